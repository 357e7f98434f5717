"""Deciding which old item became which new one, from the surest evidence to the weakest."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Pairing(Generic[Item]):
    """Each step pairs some of the items that are still free. `partners` maps an old item's place
    to a new one's."""

    def __init__(self, old: Sequence[Item], new: Sequence[Item]) -> None:
        self.old, self.new = old, new
        self.partners: dict[int, int] = {}
        self.free_old = dict(enumerate(old))
        self.free_new = dict(enumerate(new))

    @property
    def open(self) -> bool:
        return bool(self.free_old and self.free_new)

    def by(self, key: Callable[[Item], Hashable], only_if_sole: bool = False) -> None:
        """Pair items with equal keys, in order. A key of None pairs nothing."""
        if not self.open:
            return
        news = _grouped(self.free_new, key)
        for value, olds in _grouped(self.free_old, key).items():
            alike = news.get(value, ())
            if not only_if_sole or len(olds) == len(alike) == 1:
                for old, new in zip(olds, alike, strict=False):
                    self.join(old, new)

    def by_likeness(self, candidates: Iterable[tuple[float, int, int]]) -> None:
        """Each candidate is a likeness, an old place and a new one. The likest go first."""
        for _, old, new in sorted(candidates, key=lambda candidate: -candidate[0]):
            self.join(old, new)

    def join(self, old: int, new: int) -> None:
        if old in self.free_old and new in self.free_new:
            self.partners[old] = new
            del self.free_old[old], self.free_new[new]

    def __iter__(self) -> Iterator[tuple[Item | None, Item | None]]:
        """The new items in order with their old ones; each that was removed comes where it was."""
        olds = {new: old for old, new in self.partners.items()}
        removed = deque(self.free_old)
        for place, item in enumerate(self.new):
            while removed and removed[0] < olds.get(place, -1):
                yield self.old[removed.popleft()], None
            yield self.old[olds[place]] if place in olds else None, item
        yield from ((self.old[place], None) for place in removed)


def _grouped(items: dict[int, Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for place, item in items.items():
        if (value := key(item)) is not None:
            groups[value].append(place)
    return groups
