"""Ballot tables: a row for each ballot, a row for each mark, or a pairwise matrix."""

import numpy as np

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY
from tallytree.elections.formats.table import vocabulary
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.columns import Columns, columns_of, voter_columns
from tallytree.elections.formats.table.footer import drop_footer
from tallytree.elections.formats.table.header import body_of
from tallytree.elections.formats.table.long_rows import long_columns, read_long_rows
from tallytree.elections.formats.table.matrix import read_matrix
from tallytree.elections.formats.table.places import read_places
from tallytree.elections.formats.table.questions import choose_contest, contest_column
from tallytree.elections.formats.table.ranking_cells import holds_rankings, read_ranking_cells
from tallytree.elections.formats.table.ranks import counts_in, read_ranks
from tallytree.elections.formats.table.surveys import warn_of_previews
from tallytree.elections.pairwise import Pairwise
from tallytree.errors import InputError, listed
from tallytree.io.body import Body
from tallytree.io.opening import TABLE_ALIASES, TABLE_MAGIC, open_table
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.limits import check_limit

_FEW_COLUMNS = 1000  # up to here, telling the candidates from the other columns takes no time
_READERS = {
    "rank_per_candidate": read_ranks,
    "candidate_per_rank": read_places,
    "ranking_per_cell": read_ranking_cells,
    "row_per_mark": read_long_rows,
}


def read(source: Source, options: BallotOptions) -> Ballots | Pairwise:
    findings = source.findings
    table = open_table(source, options, comment_marks="#", words=False)
    if options.layout == "pairwise":
        return read_matrix(table, options, findings)
    if not options.columns and (widest := max((len(r.filled) for r in table.top), default=0)) > _FEW_COLUMNS:
        check_limit("max_candidates", widest, "columns")
    body = body_of(table, options)
    warn_of_previews(body, findings)
    if table.unread and not options.columns:
        unread = listed(map(body.name, table.unread))
        findings.warnings.append(f"columns of lists, records or bytes were left out: {unread}")
    if long := long_columns(body, options):
        cells, (layout, ballot, count) = _long(body, list(long), options, findings)
    else:
        cells, (layout, ballot, count) = _wide(body, options, findings)
    counts = np.ones(cells.num_rows, np.int64)
    if count is not None:
        counts = counts_in(cells, [count], options)[cells.codes[count]]
    used = ballot if count is None else [*ballot, count]
    findings.layout = layout
    findings.columns_used = [body.name(column) for column in used]
    findings.columns_left_out = [body.name(column) for column in sorted({*range(body.width)} - {*used})]
    ballots = _READERS[layout](cells, ballot, counts, options, findings)
    if blank := int(ballots.marks.counts[np.diff(ballots.marks.offsets) == 0].sum()):
        findings.repairs["ballots with no marks counted as voters"] = blank
    return ballots


def _wide(body: Body, options: BallotOptions, findings: Findings) -> tuple[Cells, Columns]:
    contest = contest_column(body)
    skipped = [column for column in voter_columns(body, options) if column != contest]
    cells = Cells(body, skipped, findings, ranks=options.layout == "rank_per_candidate")
    drop_footer(cells)
    if contest is not None and not holds_rankings(cells, contest):
        choose_contest(cells, contest, options.question)
        options = options.model_copy(update={"question": None})
        skipped.append(contest)
    return cells, columns_of(cells, skipped, options)


def _long(body: Body, ballot: list[int], options: BallotOptions, findings: Findings) -> tuple[Cells, Columns]:
    others = [column for column in range(body.width) if column not in ballot]
    named = (column for column in others if vocabulary.names_a_count(body.name(column)))
    count = body.find(options.count, "count") if options.count else next(named, None)
    contest = contest_column(body)
    cells = Cells(body, [column for column in others if column not in (count, contest)], findings)
    drop_footer(cells)
    if contest is not None and contest in others:
        choose_contest(cells, contest, options.question)
    elif options.question is not None:
        raise InputError("no column says which question a row answers; leave question out", option="question")
    return cells, Columns("row_per_mark", ballot, count)


REGISTRY.register(
    Format("table", lambda *_: Match.LAST_RESORT, read, aliases=TABLE_ALIASES, magic=TABLE_MAGIC)
)
