"""A meeting's result, as the service and `--json` give it."""

from typing import Literal

from pydantic import BaseModel, Field

from tallytree.elections.meeting_options import MeetingRules
from tallytree.elections.report import ElectionReport
from tallytree.io.reading import Reading
from tallytree.words import counted

# How many contests a job's result holds. The others are paged.
FIRST_CONTESTS = 100


class MeetingReport(BaseModel, defer_build=True):
    title: str | None = Field(description="The option, or else the file's name.")
    num_contests: int
    contests: list[ElectionReport] = Field(
        description=f"In the file's order. A job's result holds the first {FIRST_CONTESTS}."
    )
    options: MeetingRules = Field(description="The options as they were given.")
    reading: Reading | None = Field(description="Null where each contest was read by itself.")
    warnings: list[str] = Field(description="About the whole file. Each contest has its own too.")
    backend: Literal["cuda", "cpu"] = Field(description="`cuda` where any contest was counted on a GPU.")
    backend_reason: str
    fell_back: bool = Field(description="Whether a GPU was tried first, and was too small or failed.")
    timings: dict[str, float] = Field(description="Seconds for each stage.")

    def headline(self) -> str:
        """For a list of jobs."""
        return counted(self.num_contests, "contest")
