"""From some rows of a dataset to the text of a rule file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzylang.engine.scorer import Scorer
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.caps import Features, capped, encoded
from fuzzylang.learn.data import splits
from fuzzylang.learn.data.dataset import FEWEST_ROWS, Dataset
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.target import CLASSES, GRADES
from fuzzylang.learn.fitting import segments
from fuzzylang.learn.fitting.code_fills import with_code_fills
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.fitting.screening import ranked
from fuzzylang.learn.fitting.search import Generation
from fuzzylang.learn.fitting.segments import Segment
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.recipe import Recipe
from fuzzylang.learn.stages import Progress
from fuzzylang.learn.writing import layout, naming
from fuzzylang.learn.writing.inputs import missing_limit
from fuzzylang.learn.writing.layout import SegmentModel
from fuzzylang.learn.writing.prediction import PredictionRules, graded, likeliest
from fuzzylang.model import build

_RULES_FOR_A_CLASS = 8
_JUDGING_SEGMENTS = 1 / 3  # of the rows


@dataclass(frozen=True)
class Trained:
    """`ranking` has the columns that `max_inputs` kept, each with the share of loss it removes.

    `curves` has the progress of each model's search, under a title.
    """

    text: str
    notes: list[str] = field(default_factory=list)
    ranking: list[tuple[str, float]] = field(default_factory=list)
    curves: Mapping[str, Sequence[Generation]] = field(default_factory=dict)


class Trainer:
    """Learns a file from these rows alone: its fill values, ranges, inputs and rules."""

    def __init__(self, data: Dataset, recipe: Recipe, rows: Rows) -> None:
        self.data, self.recipe, self.target = data, recipe, data.target
        chances = layout.class_outputs(self.target)
        taken = [
            c.replace("chance", w, 1) for c in chances for w in ("chance", "score", "log_odds")
        ]
        names = naming.input_names([column.header for column in data.used], taken)
        self.features = {c.header: c.feature(names[c.header], rows) for c in data.used}
        self.monotone = {names[header]: sign for header, sign in data.monotone.items()}
        binary = self.target.kind.estimates_chances
        self.losses = [Loss(y[rows], data.weight[rows], binary) for y in self.target.to_estimate()]
        self.groups = data.groups[rows]
        if len(self.losses) == 1:
            self.features = with_code_fills(self.features, self.losses[0], self.groups)
        self.inputs = [self.features[header] for header in data.columns]
        self.by = self.features[data.segments.header] if data.segments else None

    def run(self, progress: Progress) -> Trained:
        """Fit once for each restart, and keep the text with the lowest loss on these rows."""
        options, inputs, ranking, note = self.recipe.options, self.inputs, [], ""
        if options.max_inputs:
            count = max(options.max_inputs, len(self.monotone))
            best = ranked(inputs, self.losses, self.groups, list(self.monotone), count)
            ranking = [(feature.column, share) for feature, share in best]
            inputs = [feature for feature in inputs if feature.column in dict(ranking)]
        found = [Segment(np.arange(len(self.groups)), shared=True)]
        if self.by:
            own = self._own_segments(self.by, inputs, progress.stage(0, 2))
            (found, note), progress = segments.with_shared(self.by, own), progress.stage(1, 2)
        attempts: list[list[list[SegmentModel]]] = []
        for restart in range(options.restarts):
            if not attempts or not progress.stopped:
                stage = progress.stage(restart, options.restarts)
                attempts.append(self._fit(inputs, found, options.seed + 1009 * restart, stage))
        fitted = min(attempts, key=self._loss) if len(attempts) > 1 else attempts[0]
        self.features, fitted[0] = capped(self.target, self.features, fitted[0], self._write_one)
        curves, fitted = self._curves(found, fitted), self._reading_segments(fitted)
        prediction = self._prediction_rules(fitted)
        notes = [note, *(note for parts in fitted for part in parts for note in part.model.notes)]
        never = [c for c in self.target.classes if prediction and c not in prediction.values]
        if never:
            notes.append(f"too rare or too hard to tell, so never predicted: {', '.join(never)}")
        text = self._text(fitted, prediction)
        declared = [f for f in self.features.values() if f"\ninput {f.name}\n" in f"\n{text}"]
        name = naming.slug(f"{self.target.outcomes.column} model", "outcome")
        notes = list(filter(None, dict.fromkeys(notes)))
        return Trained(missing_limit(name, declared) + text, notes, ranking, curves)

    def _own_segments(
        self, by: Feature, inputs: Sequence[Feature], progress: Progress
    ) -> list[Segment]:
        """The segments whose own model beats the shared one, on held-out rows."""
        options = self.recipe.options
        judging = splits.held_out(self.losses[0].y, self.groups, _JUDGING_SEGMENTS, options.seed)
        rest = np.flatnonzero(judging == 0)
        trials = {
            segment: replace(segment, rows=rows)
            for segment in segments.large_segments(by, self.losses, options.min_segment)
            if segments.can_learn_from(
                rows := np.intersect1d(segment.rows, rest), self.losses, FEWEST_ROWS // 2
            )
        }
        if not trials:
            return []
        shared, own = (
            self._row_losses(self._fit(inputs, parts, options.seed, progress.stage(place, 2)))
            for place, parts in enumerate(([Segment(rest, shared=True)], [*trials.values()]))
        )
        gains = np.nan_to_num(shared - own)
        judged = {segment: np.setdiff1d(segment.rows, rest) for segment in trials}
        return [
            s for s, at in judged.items() if segments.clearly_better(gains[at], self.groups[at])
        ]

    def _reading_segments(self, fitted: list[list[SegmentModel]]) -> list[list[SegmentModel]]:
        """The models, made to read the `by` column, so that a new segment is not scored."""
        by, parts = self.by, [part for parts in fitted for part in parts]
        if not by or any(part.selector or by.name in part.model.reads for part in parts):
            return fitted
        known = segments.selector(by, np.ones(len(by.values)), "known")
        return [[replace(part, selector=known) for part in parts] for parts in fitted]

    def _curves(
        self, found: Sequence[Segment], fitted: Sequence[Sequence[SegmentModel]]
    ) -> dict[str, Sequence[Generation]]:
        curves = {}
        classes = self.target.classes if self.target.kind is CLASSES else ("",)
        for name, parts in zip(classes, fitted, strict=True):
            for segment, part in zip(found, parts, strict=True):
                values = segments.members(self.by, segment) if self.by and part.selector else []
                values = ["the shared model"] if values and segment.shared else values
                whose = ", ".join(filter(None, (name, *values)))
                curves[f"The search for {whose}" if whose else "The search's progress"] = (
                    part.model.curve
                )
        return curves

    def _prediction_rules(self, fitted: Sequence[Sequence[SegmentModel]]) -> PredictionRules | None:
        target = self.target
        if target.kind is CLASSES:
            return likeliest(target.classes, layout.class_outputs(target), self._estimates(fitted))
        if target.kind is GRADES:
            return graded(target.classes, self._estimates(fitted)[0], self.losses[0])
        return None

    def _fit(
        self, inputs: Sequence[Feature], found: Sequence[Segment], seed: int, progress: Progress
    ) -> list[list[SegmentModel]]:
        """A model for each estimate and segment. Rules that pick the class count as rules too."""
        rules = (self.recipe.max_rules - max(len(self.target.classes) - 1, 0)) // len(self.losses)
        if self.recipe.options.max_rules is None:
            rules = max(rules, _RULES_FOR_A_CLASS)
        worse, count = self.target.kind.worse, len(self.losses) * len(found)
        prefix = "unit_"
        while any(feature.name.startswith(prefix) for feature in self.features.values()):
            prefix = f"hidden_{prefix}"
        in_order = [self.features[h] for h in self.data.table.columns if h in self.features]
        fitted: list[list[SegmentModel]] = [[] for _ in self.losses]
        for done in range(count):
            place, segment = done // len(found), found[done % len(found)]
            read = {*inputs, self.by if segment.shared else None}
            train = TrainingSet(
                features=tuple(feature for feature in in_order if feature in read),
                loss=self.losses[place],
                groups=self.groups,
                max_rules=max(rules - bool(segment.selector), 1),
                max_clauses=3 if segment.shared else 2,
                monotone={name: sign * (worse or 1) for name, sign in self.monotone.items()},
                named={typed: self.features[c.header] for typed, c in self.data.named.items()},
                worse=worse,
                sole_model=segment.shared and len(self.losses) == 1,
                seed=seed,
                prefix=prefix if count == 1 else f"{prefix}{done + 1}_",
                progress=progress.stage(done, count),
            )
            train = replace(train.take(segment.rows), whole=train if segment.selector else None)
            model = self.recipe.method.fit(train, self.recipe.settings)
            model = segments.within(model, segment.selector)
            fitted[place].append(SegmentModel(model, segment.selector))
        return fitted

    def _text(
        self, fitted: Sequence[Sequence[SegmentModel]], prediction: PredictionRules | None = None
    ) -> str:
        features = list(self.features.values())
        return layout.rule_file(self.target, features, fitted, self.monotone, prediction)

    def _write_one(self, features: Features, parts: Sequence[SegmentModel]) -> str:
        """The text for an outcome that has one estimate."""
        return layout.rule_file(self.target, list(features.values()), [parts], self.monotone)

    def _estimates(self, fitted: Sequence[Sequence[SegmentModel]]) -> list[Floats]:
        """The written file's estimates for these rows, in the order of `losses`."""
        cells = {f.name: encoded(f) for f in self.features.values()}
        outputs = Scorer(build.parse(self._text(fitted))).score(cells, len(self.groups)).outputs
        return [
            outputs[name]
            for name in layout.class_outputs(self.target) or [self.target.kind.estimate]
        ]

    def _loss(self, fitted: Sequence[Sequence[SegmentModel]]) -> float:
        total = float(self._row_losses(fitted).sum())
        return total if np.isfinite(total) else np.inf

    def _row_losses(self, fitted: Sequence[Sequence[SegmentModel]]) -> Floats:
        """Each row's weighted log-loss or squared error. NaN where the models give no estimate."""
        total = np.zeros(len(self.groups))
        for loss, estimate in zip(self.losses, self._estimates(fitted), strict=True):
            miss = abs(loss.y - estimate)
            total += loss.weight * (-np.log(np.maximum(1 - miss, 1e-9)) if loss.binary else miss**2)
        return total
