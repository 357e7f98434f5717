"""An open file: checked quickly after each edit, and fully once the typing pauses."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fuzzylang.lsp.document import Review, Snapshot
from fuzzylang.lsp.positions import Positions
from fuzzylang.lsp.reparsing import Reparser
from fuzzylang.syntax.diagnostics import Diagnostic

BURST_SECONDS = 0.005
PAUSE_SECONDS = 0.3

_REVIEWER = ThreadPoolExecutor(max_workers=1)


class OpenFile:
    _document: Snapshot | None

    def __init__(
        self, text: str, encoding: str, publish: Callable[[list[Diagnostic]], None]
    ) -> None:
        self._encoding, self._publish, self._reparser = encoding, publish, Reparser()
        self._begin(text)

    def edit(self, text: str) -> None:
        self.close()
        self._begin(text)

    def close(self) -> None:
        self._checking.cancel()

    @property
    def document(self) -> Snapshot:
        if self._document is None:
            self._document = self._reparser.read(self.places.text)
        return self._document

    async def review(self) -> Review | None:
        """The latest text's full check, once ready. None if the file has mistakes or closes."""
        checking = None
        while checking is not self._checking:
            await asyncio.wait([checking := self._checking])
        return None if self._checking.cancelled() else self._checking.result()

    def _begin(self, text: str) -> None:
        self.places = Positions(text, self._encoding)
        self._document = None
        self._checking = asyncio.create_task(self._check())

    async def _check(self) -> Review | None:
        await asyncio.sleep(BURST_SECONDS)  # an edit that is already waiting cancels this one
        self._publish(self.document.findings)
        if self.document.mistakes:
            return None
        await asyncio.sleep(PAUSE_SECONDS)
        overtaken = threading.Event()
        try:
            reviewing = _REVIEWER.submit(Review.of, self.document.source, overtaken.is_set)
            review = await asyncio.wrap_future(reviewing)
        finally:
            overtaken.set()
        self._publish(review.findings)
        return review
