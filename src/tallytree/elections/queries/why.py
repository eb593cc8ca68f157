"""The query `why`: what puts one candidate above another."""

from pydantic import Field

from tallytree.elections.finished import FinishedElection
from tallytree.elections.report import Why
from tallytree.options import Options
from tallytree.queries import Query

_SEARCHED_CELLS_PER_SECOND = 2e7  # on one core


class Pair(Options):
    """The two candidates that a why is about."""

    a: str = Field(description="A candidate's name.")
    b: str = Field(description="Another candidate's name.")


def _answer(election: FinishedElection, pair: Pair) -> Why:
    from tallytree.elections.candidates import position_of
    from tallytree.elections.count.reasons import explain

    report = election.report
    election.expect(report.num_candidates**2 / _SEARCHED_CELLS_PER_SECOND)
    if report.omitted:
        from tallytree.elections.count.ranking_rows import report_about

        names = election.tally.names([position_of(name, election.tally.candidates, by) for by, name in pair])
        report = report_about(names, report, election.load_rows())
    return explain(election.tally, report, [(pair.a, pair.b)])[0]


QUERY = Query(
    "why",
    "Say why one candidate beats another",
    Pair,
    Why,
    _answer,
    description="The head-to-head counts, the strongest path each way, and a sentence.",
)
