"""The account of how a file was understood."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, Field

Value = bool | int | str | list[int | str]

# As many as a person would look through. `columns_used` and `columns_left_out` name them all.
MOST_COLUMNS_SHOWN = 200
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


class Column(_Frozen):
    name: str = Field(description="What options call it: its header or, failing that, its position.")
    header: str
    role: str = Field(description="A key of `roles`, or `left out`.")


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
    columns_used: list[str] = []
    columns_left_out: list[str] = []
    repairs: list[Repair] = []
    notes: list[str] = Field([], description="Anything else that the reader took from the file.")
    assumptions: list[Assumption] = []
    plan: dict[str, Value] = Field(
        {}, description="The options that read this file in the same way again, with no assumption."
    )
    columns: list[Column] = Field([], description=f"A table's first {MOST_COLUMNS_SHOWN} columns.")
    roles: dict[str, str] = Field(
        {},
        description="The roles that a column can have in this layout, each with the option that gives it. "
        "Roles that share a list stand in it in this order. `none` takes any other role from all columns.",
    )
    example_columns: list[str] = Field(
        [], description="The columns that the examples show or, where a column is a ballot, the rows' labels."
    )
    examples: list[Example] = Field([], description="A few rows. Of an election, the commonest ballots.")


def assumed_in(reading: Reading | None) -> str:
    """What a result adds to its `repr`, so that whoever prints it sees what it rests on."""
    return "".join(f"\n Assumed: {assumed.text}" for assumed in reading.assumptions) if reading else ""


@dataclass
class Findings:
    """What is learnt on the way through a file."""

    given: frozenset[str] = frozenset()  # the options that the user set, which are final
    trial: bool = False  # the first rows are read, to try a reading that may well be wrong
    anonymous: bool = False  # the table's names may be voters', so none is shown
    format: str = ""
    layout: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    columns_used: list[str] = field(default_factory=list)
    columns_left_out: list[str] = field(default_factory=list)
    repairs: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    plan: dict[str, object] = field(default_factory=dict)
    columns: list[Column] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    example_columns: list[str] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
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
        return Reading.model_validate({**vars(self), "repairs": repairs, "plan": plan})
