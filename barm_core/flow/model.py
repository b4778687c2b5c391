"""What a run learnt, to be reused on new data."""

from typing import Self

from attrs import asdict, field, frozen

from ..basics.arrays import Floats, probability
from ..basics.errors import blame
from ..basics.storage import Location, load_archive, save_archive
from ..basics.structuring import structure
from ..contracts.calibration import Calibration
from ..contracts.constraints import disagreeing, same_by_rule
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

    def save(self, path: Location) -> None:
        """A value can be guessed from its hash, so none is counted that is rare, or that may be one entity's own."""
        check_outputs([path], self.origins)
        content = {
            "plan": self.plan.to_toml(),
            "statistics": self.statistics.dump(fewest=max(_COMMON, self.largest_entity + 1)),
            "matcher": self.matcher.dump() if self.calibration.trust else None,
            "calibration": asdict(self.calibration),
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
        return cls(
            plan,
            Statistics.restore(saved["statistics"]),
            matcher,
            structure(saved["calibration"], Calibration, str(path)),
        )
