"""The account of how a file was understood."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Value = bool | int | str | list[int | str]

LEFT_OUT = "left out"
MOST_CELLS_SHOWN = 30
NUM_EXAMPLES = 3
MOST_READINGS = 6


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Repair(_Frozen):
    what: str
    count: int


class Assumption(_Frozen):
    """A convention that chose between readings which both fit the file."""

    option: str = Field(description="The option that settles it.")
    value: Value = Field(description="What was taken.")
    choices: list[str] = Field(description="The option's possible values or, for a list, its possible items.")
    text: str
    other: list[int | str] | None = Field(None, description="For a list, its value in the other reading.")


@dataclass(frozen=True, slots=True)  # far cheaper than a model, and a table may have 100,000
class Column:
    """A table's column, or an attribute in a format that is no table."""

    name: Annotated[str, Field(description="What options call it: its header or else its position.")]
    header: Annotated[str, Field(description="Empty where it has none, or where it may name a voter.")]
    role: Annotated[str, Field(description="What it holds, such as a key of `roles`, or `left out`.")]

    @property
    def title(self) -> str:
        return self.header or self.name.removeprefix("#")


class Example(_Frozen):
    cells: list[str] = Field(description="One under each of `example_columns`.")
    meaning: str = Field(description="Empty where the file was refused before it had one.")


class OfferedReading(_Frozen):
    """One way to read a file that was refused. It has been tried on the file's first rows."""

    text: str = Field(description="What it takes the file to say.")
    options: dict[str, Value] = Field(description="The options to add.")
    examples: list[Example] = Field(description="A few rows, each with what it would mean.")


class Reading(_Frozen):
    """How the file was understood."""

    format: str
    layout: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    seats: int | None = Field(None, description="How many the file itself says are to be elected.")
    rules: dict[str, Any] = Field(
        {}, description="The rules that a download of ballots names. Each applies unless it is given."
    )
    repairs: list[Repair] = []
    notes: list[str] = Field([], description="Anything else that the reader took from the file.")
    assumptions: list[Assumption] = []
    plan: dict[str, Value] = Field(
        {}, description="The options that read this file in the same way again, with no assumption."
    )
    columns: list[Column] = Field([], description="Every column or attribute, with its role.")
    roles: dict[str, str] = Field(
        {},
        description="The roles that a column can have in this layout, each with the option that gives it. "
        "Roles that share a list stand in it in this order. `none` takes any other role from all columns.",
    )
    example_columns: list[str] = Field(
        [], description="The columns that the examples show or, where a column is a ballot, the rows' labels."
    )
    examples: list[Example] = Field([], description="A few rows. Of an election, the commonest ballots.")

    def used_and_left_out(self) -> tuple[list[str], list[str]]:
        """The columns' titles as a report lists them: those used in the plan's order, and the others.

        A voter's column and a question's only choose the rows, and so are no part of a ballot.
        """
        aside = {role for role, option in self.roles.items() if option in ("voter", "question_column")}
        aside.add(LEFT_OUT)
        planned = (self.plan.get(option, []) for option in dict.fromkeys(self.roles.values()))
        names = (name for value in planned for name in (value if isinstance(value, list) else [value]))
        places = {name: place for place, name in enumerate(names)}
        used = [column for column in self.columns if column.role not in (*aside, "matrix")]
        used.sort(key=lambda column: places.get(column.name, len(places)))
        left_out = [column for column in self.columns if column.role in aside and self.layout != "pairwise"]
        return [column.title for column in used], [column.title for column in left_out]

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_releases(cls, stored: Any) -> Any:
        """They listed the columns by name, and gave a role to a table's first 200 at most."""
        if not (isinstance(stored, dict) and "columns_used" in stored):
            return stored
        columns = [Column(**column) for column in stored.get("columns", [])]
        known = {column.title for column in columns}
        for role, names in (("used", stored["columns_used"]), (LEFT_OUT, stored["columns_left_out"])):
            columns += [Column(name, name, role) for name in names if name not in known]
        return stored | {"columns": columns}


def with_current_reading(report: bytes) -> bytes:
    """A stored report's JSON. Only one from an earlier release is parsed, to bring its reading up to date."""
    if b'"columns_used":' not in report or not (fields := json.loads(report)).get("reading"):
        return report
    fields["reading"] = Reading.model_validate(fields["reading"]).model_dump(mode="json")
    return json.dumps(fields, separators=(",", ":")).encode()


def caveats(reading: Reading | None, warnings: Iterable[str] = ()) -> list[str]:
    assumptions = [f"Assumed: {assumed.text}" for assumed in reading.assumptions] if reading else []
    return assumptions + [f"Warning: {warning}" for warning in warnings]


def assumed_in(reading: Reading | None) -> str:
    """What a result adds to its `repr`, so that whoever prints it sees what it rests on."""
    return "".join(f"\n {caveat}" for caveat in caveats(reading))


@dataclass(frozen=True)
class View:
    """What a reading shows of a file. The fields are those of `Reading`."""

    columns: Sequence[Column] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    example_columns: Sequence[str] = ()
    examples: Sequence[Example] = ()

    @classmethod
    def of_names(cls, names: Iterable[str], roles: Mapping[str | None, str]) -> Self:
        """Columns that options call by their names alone, such as the attributes of a graph's edges."""
        return cls([Column(name, name, roles.get(name, LEFT_OUT)) for name in names])


@dataclass
class Findings:
    """What is learnt on the way through a file. It is no return value, since a refusal shows it too."""

    given: frozenset[str] = frozenset()  # the options that the user set, which are final
    trial: bool = False  # the first rows are read, to try a reading that may well be wrong
    anonymous: bool = False  # the table's names may be voters', so none is shown
    format: str = ""
    layout: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    seats: int | None = None
    rules: dict[str, Any] = field(default_factory=dict)
    repairs: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    plan: dict[str, object] = field(default_factory=dict)
    view: View = field(default_factory=View)
    questions: list[str] = field(default_factory=list)  # of a form
    question: str | None = None  # the one that was read

    def assume(
        self,
        option: str,
        value: object,
        choices: Iterable[object],
        text: str,
        other: Iterable[int | str] | None = None,
    ) -> None:
        """Put a value in the plan, and say so. An option that was given stays as it is."""
        if option not in self.given:
            self.plan[option] = value
            said = {"option": option, "value": value, "text": text, "choices": list(map(str, choices))}
            self.assumptions.append(Assumption.model_validate({**said, "other": other}))

    def reading(self) -> Reading:
        repairs = [Repair(what=what, count=count) for what, count in self.repairs.items() if count]
        plan = {**self.plan, "format": self.format}
        plan = {option: value for option, value in plan.items() if value not in (None, [])}
        return Reading.model_validate({**vars(self), **vars(self.view), "repairs": repairs, "plan": plan})
