"""The query `ranking`: the candidates in their order, a page at a time."""

from itertools import islice

from pydantic import BaseModel, Field

from tallytree.elections.finished import FinishedElection
from tallytree.options import Options
from tallytree.queries import Query

_ROWS_PER_SECOND = 3e5  # on one core


class Page(Options):
    """Which rows of the ranking are wanted."""

    offset: int = Field(0, ge=0, description="How many candidates to skip.")
    limit: int = Field(1000, ge=1, le=100_000, description="The most candidates to give.")


class Placed(BaseModel, defer_build=True):
    place: int = Field(description="The place after a tie counts all in it: 1, 2, 2, 4.")
    candidate: str
    status: str = Field(description="As in ranking.csv, such as elected or tied. It may be empty.")
    score: int | float | None = Field(None, description="Where the method has scores.")


class RankingPage(BaseModel, defer_build=True):
    num_candidates: int
    offset: int
    next_offset: int | None = Field(description="Of the next page. Null on the last.")
    rows: list[Placed]


def _answer(election: FinishedElection, page: Page) -> RankingPage:
    report, size = election.report, election.report.num_candidates
    start, stop = min(page.offset, size), min(page.offset + page.limit, size)
    election.expect((stop - start if report.omitted else stop) / _ROWS_PER_SECOND)
    if report.omitted:
        rows = [Placed(**row) for row in election.load_rows()[start:stop].to_pylist()]
    else:
        rows = [
            Placed(place=place, candidate=name, status=status, score=(report.scores or {}).get(name))
            for place, name, status in islice(report.places(), start, stop)
        ]
    following = stop if stop < size else None
    return RankingPage(num_candidates=size, offset=page.offset, next_offset=following, rows=rows)


QUERY = Query(
    "ranking",
    "Page through the whole ranking",
    Page,
    RankingPage,
    _answer,
    description="The result of a very large election lists only the top, and says so in `omitted`.",
    light=True,
)
