"""What a job that counted all contests can be asked: a page of them, and about each as about an election."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field, create_model

from tallytree.elections.exports import DOWNLOADS, MEETING
from tallytree.elections.meetings.downloads import MEETING_DOWNLOADS
from tallytree.elections.meetings.report import FIRST_CONTESTS
from tallytree.elections.queries import QUERIES
from tallytree.elections.report import ElectionReport
from tallytree.options import Options
from tallytree.queries import Askable, Query, Requirement

if TYPE_CHECKING:
    from tallytree.elections.meetings.finished import FinishedMeeting

ALL_CONTESTS = Requirement("contests", "it counted one contest; count its file again with all_questions=true")


class WantedContests(Options):
    offset: int = Field(0, ge=0, description="How many contests to skip.")
    limit: int = Field(FIRST_CONTESTS, ge=1, le=1000, description="The most contests to give.")
    search: str | None = Field(
        None,
        description="Only the contests whose question holds this text, in any case. "
        "One that has just this question comes first.",
    )


class ContestPage(BaseModel, defer_build=True):
    num_contests: int = Field(description="All of them, or with `search`, those that it finds.")
    offset: int
    next_offset: int | None = Field(description="Of the next page. Null on the last.")
    contests: list[ElectionReport] = Field(description="In the file's order.")


def positions_found(meeting: "FinishedMeeting", search: str | None) -> list[int]:
    questions, wanted = meeting.agenda.questions, (search or "").casefold()
    found = [at for at, question in enumerate(questions) if wanted in question.casefold()]
    return sorted(found, key=lambda at: questions[at] != search)


def contest_page(meeting: "FinishedMeeting", wanted: WantedContests) -> ContestPage:
    found, stop = positions_found(meeting, wanted.search), wanted.offset + wanted.limit
    return ContestPage(
        num_contests=len(found),
        offset=wanted.offset,
        next_offset=stop if stop < len(found) else None,
        contests=[meeting.contest_report(contest) for contest in found[wanted.offset : stop]],
    )


CONTESTS = Query(
    "contests",
    "Page through the contests of a job that counted all questions",
    WantedContests,
    ContestPage,
    contest_page,
    needs=ALL_CONTESTS,
)


def _with_question(asked: Askable) -> Askable:
    question = Field(None, description="The contest that this is about, where the job counted all questions.")
    name = f"{asked.parameters.__name__}OfContest"
    return replace(
        asked, parameters=create_model(name, __base__=asked.parameters, question=(str | None, question))
    )


_OF_AN_ELECTION: tuple[Askable, ...] = (*QUERIES, *DOWNLOADS)
# The service's routes below an election job, whether it counted one contest or all.
SERVED: tuple[Askable, ...] = (
    CONTESTS,
    *map(_with_question, _OF_AN_ELECTION),
    MEETING,
    *(each for each in MEETING_DOWNLOADS if each.name not in {own.name for own in (*DOWNLOADS, MEETING)}),
)
