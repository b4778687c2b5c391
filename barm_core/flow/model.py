"""What a run learnt, to be reused on new data."""

from typing import Self

import numpy as np
from attrs import asdict, evolve, field, frozen

from ..basics.arrays import Floats, probability
from ..basics.errors import blame
from ..basics.storage import Location, load_archive, save_archive
from ..basics.structuring import structure
from ..contracts.calibration import Calibration
from ..contracts.constraints import Constraints, disagreeing, same_by_rule
from ..contracts.matrices import MatchingMatrix
from ..contracts.plan import Plan
from ..contracts.statistics import Statistics
from ..io.outputs import check_outputs
from ..plugins import registry
from ..plugins.protocols import RecordMatcher

_COMMON = 10  # records: more than a household has


@frozen(eq=False)
class Model:
    """It was learnt from the tables at `origins`, whose largest entity has `largest_entity` records."""

    plan: Plan
    statistics: Statistics
    matcher: RecordMatcher
    calibration: Calibration
    origins: tuple[Location | None, ...] = field(default=(), repr=False)  # a URL may hold a password
    largest_entity: int = 0

    def score(self, matching: MatchingMatrix) -> Floats:
        """The probability that each pair matches."""
        with blame("record matcher", self.plan.record_matcher.plugin):
            scores = probability(self.calibration.log_odds(matching, self.matcher))
        scores[disagreeing(matching.positions)] = 0
        scores[same_by_rule(matching.positions)] = 1
        return scores

    def constraining(self, constraints: Constraints) -> Constraints:
        """With its own duplicate odds for the sources of which its plan declares nothing."""
        undeclared = [source.duplicates is None for source in self.plan.sources]
        declared = tuple(np.where(undeclared, np.nan, constraints.duplicate_odds).tolist())
        return evolve(constraints, duplicate_odds=declared).inferring(self.calibration.duplicate_odds)

    def save(self, path: Location) -> None:
        """A value can be guessed from its hash, so none is counted that is rare, or that may be one entity's own."""
        check_outputs([path], self.origins)
        content = {
            "plan": self.plan.to_toml(),
            "statistics": self.statistics.dump(fewest=max(_COMMON, self.largest_entity + 1)),
            "matcher": self.matcher.dump() if self.calibration.trust else None,
            "calibration": asdict(self.calibration, filter=lambda part, _: part.name != "correction"),
            "correction": self.calibration.correction.dump() if self.calibration.correction else None,
        }
        save_archive(path, "model", content)

    @classmethod
    def load(cls, path: Location) -> Self:
        saved = load_archive(path, "model")
        plan = Plan.from_toml(saved["plan"], str(path))
        matcher = registry.load("record matcher", plan.record_matcher.plugin, **plan.record_matcher.options)
        if saved["matcher"] is not None:
            with blame("record matcher", plan.record_matcher.plugin):
                matcher.restore(saved["matcher"])
        calibration = structure(saved["calibration"], Calibration, str(path))
        if saved.get("correction") is not None:
            trainer = registry.load_for("trainer", plan.trainer, "restore")
            with blame("trainer", plan.trainer.plugin):
                calibration = evolve(calibration, correction=trainer.restore(saved["correction"]))
        return cls(plan, Statistics.restore(saved["statistics"]), matcher, calibration)
