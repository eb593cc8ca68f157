"""The account of how a file was understood."""

from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, Field


class Repair(BaseModel):
    model_config = ConfigDict(frozen=True)

    what: str
    count: int


class Reading(BaseModel):
    """How the file was understood. Check it before you trust the result."""

    model_config = ConfigDict(frozen=True)

    format: str
    layout: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    columns_used: list[str] = []
    columns_left_out: list[str] = []
    repairs: list[Repair] = []
    notes: list[str] = Field([], description="Anything else that the reader took from the file.")


@dataclass
class Findings:
    """What a reader learns on its way through a file."""

    format: str = ""
    layout: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    columns_used: list[str] = field(default_factory=list)
    columns_left_out: list[str] = field(default_factory=list)
    repairs: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def reading(self) -> Reading:
        repairs = [Repair(what=what, count=count) for what, count in self.repairs.items() if count]
        return Reading.model_validate({**vars(self), "repairs": repairs})
