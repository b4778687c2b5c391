"""The recipe of a run, as data that round-trips through TOML."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from attrs import evolve, field, frozen, validators

from ..basics.errors import BarmError, plugin_name, unknown
from ..basics.storage import file_path
from ..basics.structuring import converter, structure

PLAN_VERSION = 2

Plugin = Any  # a plugin's name or, in Python, an unpackaged object


@frozen
class Attribute:
    """One member of the universal attribute set. Only `evidence` is blocked on unless a step asks for more.

    No entity holds two values of an attribute that `must_agree`. Rows that share a value of one marked `same`
    are one entity.
    """

    name: str
    kind: str = "text"
    role: Literal["evidence", "context", "carried"] = "evidence"
    must_agree: bool = False
    same: bool = False


@frozen
class Synonym:
    """The whole words `value` are read as `means`: in one attribute, or in all."""

    value: str
    means: str
    attribute: str | None = None


@frozen
class SourcePlan:
    """Which of a source's columns make each attribute. `duplicates` is inferred when left out.

    An attribute's columns are read as one text, or as alternatives if it is listed in `any_of`.
    """

    columns: dict[str, tuple[str, ...]]
    id: str | None = None
    duplicates: bool | None = None
    any_of: tuple[str, ...] = ()

    @property
    def headers(self) -> set[str | None]:
        """Every column that it names."""
        return {self.id, *(header for headers in self.columns.values() for header in headers)}


@frozen
class Prior:
    """What a score means before anything is learnt, in log odds.

    A score at `neutral` says nothing. The highest score adds `agreement` and the lowest subtracts `conflict`.
    """

    neutral: float = 0.5
    agreement: float = field(default=4.0, validator=validators.ge(0))
    conflict: float = field(default=4.0, validator=validators.ge(0))


@frozen
class Step:
    """A plugin by name, with its options. In Python, an object may stand in for the name."""

    plugin: Plugin
    options: dict[str, Any] = field(factory=dict)

    @property
    def name(self) -> str:
        return plugin_name(self.plugin)

    @classmethod
    def of(cls, plugin: Any) -> Self:
        """Take a step, its short form, or an unpackaged object."""
        return plugin if isinstance(plugin, cls) else cls.parse(plugin) if isinstance(plugin, str) else cls(plugin)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the short form: `topk`, or `topk:k=20,attributes=title+authors`."""
        plugin, _, settings = text.partition(":")
        options: dict[str, Any] = {}
        for setting in filter(None, settings.split(",")):
            key, _, value = setting.partition("=")
            try:
                options[key] = tomllib.loads(f"value = {value}")["value"]
            except tomllib.TOMLDecodeError:
                options[key] = value.split("+") if "+" in value else value
        return cls(plugin, options)


@frozen
class Margin:
    """Turns a score into its lead over rivals: each record's `rank`-th best other candidate, or `floor` if higher.

    `side` says whose rivals count. `among` may leave out the labelled non-matches (`open`), or keep only the labelled
    `matches`: a record with none of those has no margin.
    """

    rank: int = field(default=1, validator=validators.gt(0))
    floor: float = 0.0
    side: Literal["both", "left", "right"] = "both"
    among: Literal["candidates", "open", "matches"] = "candidates"


@frozen
class Comparison:
    """A value matcher applied to some attributes: one column of the matching matrix."""

    plugin: Plugin
    attributes: tuple[str, ...] = field(validator=validators.min_len(1))
    prior: Prior = Prior()
    options: dict[str, Any] = field(factory=dict)
    margin: Margin | None = None

    @property
    def name(self) -> str:
        return plugin_name(self.plugin)


@frozen(kw_only=True)
class Plan:
    """`naming` lists the attributes that name the thing, such as a title, or a given name and a surname."""

    threshold: float = field(default=0.5, validator=[validators.gt(0), validators.le(1)])
    min_precision: float | None = field(
        default=None, validator=validators.optional([validators.gt(0), validators.le(1)])
    )
    base_log_odds: float = 0.0
    attributes: tuple[Attribute, ...]
    naming: tuple[str, ...] = ()
    synonyms: tuple[Synonym, ...] = ()
    blockers: tuple[Step, ...] = field(validator=validators.min_len(1))
    feedback: Step | None = None
    comparisons: tuple[Comparison, ...]
    record_matcher: Step
    trainer: Step
    clusterer: Step
    sources: tuple[SourcePlan, ...] = field(validator=validators.min_len(1))

    def __attrs_post_init__(self) -> None:
        names = [attribute.name for attribute in self.attributes]
        if len(set(names)) < len(names):
            raise BarmError(f"two attributes are named {max(names, key=names.count)!r}; rename one")
        used = [name for comparison in self.comparisons for name in comparison.attributes]
        used += [synonym.attribute for synonym in self.synonyms if synonym.attribute]
        for name in [*used, *self.naming, *(name for source in self.sources for name in source.columns)]:
            if name not in names:
                raise unknown("attribute", name, names)

    @property
    def steps(self) -> list[tuple[str, Step | Comparison]]:
        """Every use of a plugin, with the plugin's kind."""
        return [
            *(("blocker", step) for step in (*self.blockers, self.feedback) if step),
            *(("value matcher", step) for step in self.comparisons),
            ("record matcher", self.record_matcher),
            ("trainer", self.trainer),
            ("clusterer", self.clusterer),
        ]

    @classmethod
    def from_toml(cls, text: str, where: str = "the plan") -> Self:
        try:
            data = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise BarmError(f"{where} is not valid TOML: {error}; mend that line") from error
        if (version := data.pop("version", PLAN_VERSION)) not in (1, PLAN_VERSION):
            raise BarmError(f"{where} has format {version}, and this BARM reads {PLAN_VERSION}; upgrade to open it")
        compared_as, plan = data.pop("compared_as", {}), structure(data, cls, where)
        for attribute in plan.attributes if isinstance(compared_as, dict) else ():
            if (kind := compared_as.get(attribute.name, attribute.kind)) != attribute.kind:
                raise BarmError(
                    f"{where} gives {attribute.name!r} the kind {attribute.kind}, but its comparisons are for {kind}; "
                    f"plan again with --kind '{attribute.name}={attribute.kind}', or edit them and `compared_as` too"
                )
        if version == 1 and plan.comparisons:  # which began with what names the thing
            return evolve(plan, naming=plan.comparisons[0].attributes)
        return plan

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.from_toml(file_path(path).read_text(encoding="utf-8-sig", errors="replace"), str(path))

    def to_toml(self) -> str:
        """One line per attribute, step and comparison, so that it is easy to edit."""
        import tomlkit  # only writing needs it

        if loose := [step.name for _, step in self.steps if not isinstance(step.plugin, str)]:
            raise BarmError(
                f"a stored plan or model holds no code, so it cannot hold {loose[0]}; "
                "package it with `barm new-plugin`, and pass its name instead"
            )

        def inline(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            table = tomlkit.inline_table()
            table.update({key: inline(item) for key, item in value.items()})
            return table

        document = tomlkit.document()
        kinds = {attribute.name: attribute.kind for attribute in self.attributes}  # shows a kind that was edited alone
        for key, value in {"version": PLAN_VERSION, "compared_as": kinds, **converter.unstructure(self)}.items():
            if isinstance(value, list) and key not in ("naming", "sources"):
                document[key] = tomlkit.array().multiline(True)
                document[key].extend(map(inline, value))
            elif key != "clusterer":
                document[key] = inline(value)
        document["clusterer"] = converter.unstructure(self.clusterer)  # last, so that a plan cut short lacks it
        return tomlkit.dumps(document)
