"""The rounds as CSV: in each, a row for each candidate and one for the votes that nobody holds."""

from functools import partial

import pyarrow as pa

from tallytree.elections.count.methods import explanation_of
from tallytree.elections.count.rounds import changes, in_order
from tallytree.elections.finished import ROUNDS, FinishedElection, Writer
from tallytree.errors import InputError
from tallytree.io.tables.csv_output import write_table_csv

_COLUMNS = ("round", "candidate", "votes", "transfer", "status", "quota", "keep_factor", "note")
_DECIMALS = 10  # as many as any method counts with, beyond the counts' own


def prepare(finished: FinishedElection, name: str) -> Writer:
    report, explanation = finished.report, explanation_of(finished.report)
    if not (report.rounds and explanation):
        raise InputError(ROUNDS.refusal(finished.noun, name))
    order, story = in_order(report, report.rounds), dict(enumerate(explanation.story, 1))
    rows: list[tuple[object, ...]] = []
    seated: set[str] = set()
    for each, gains, lost in changes(report.rounds, _DECIMALS + report.count_decimals):
        seated.update(each.elected)
        own = []
        for candidate in filter(gains.__contains__, order):
            fate = each.fate_of(candidate) or ("continuing" if candidate in each.votes else "out")
            status = "elected" if candidate in seated else fate
            own.append((candidate, each.votes.get(candidate, 0), gains[candidate], status))
        own.append(("", each.exhausted, lost, "non-transferable"))
        for at, row in enumerate(own):
            note = None if at else story.get(each.number)
            rows.append((each.number, *row, each.quota, each.keep_factors.get(row[0]), note))
    return partial(write_table_csv, pa.table(list(map(list, zip(*rows, strict=True))), _COLUMNS))
