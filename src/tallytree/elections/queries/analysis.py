"""The query `analysis`: the part of the report that a large election gives only on request."""

from tallytree.elections.finished import FinishedElection
from tallytree.elections.report import Analysis
from tallytree.options import Options
from tallytree.queries import Query


def _answer(election: FinishedElection, _: Options) -> Analysis:
    report = election.load_analysed() if election.report.other_methods is None else election.report
    omitted = {name: count for name, count in report.omitted.items() if name in Analysis.model_fields}
    return Analysis(**{name: getattr(report, name) for name in Analysis.model_fields} | {"omitted": omitted})


QUERY = Query(
    "analysis",
    "Get the Smith and Schwartz sets, and who would win under other rules",
    Options,
    Analysis,
    _answer,
    description="The result of a large election leaves these out, unless `analysis=true` was set.",
)
