"""Which columns hold the ballot, and whether they stand for candidates or for places."""

import re
from typing import NamedTuple

from tallytree.elections.ballot_options import BallotOptions, Layout
from tallytree.elections.formats.table import vocabulary
from tallytree.elections.formats.table.cells import Cells, Kind
from tallytree.elections.formats.table.doubt import doubt, marks_in_rows, refuse_other_layouts, refuse_scale
from tallytree.elections.formats.table.place_columns import in_order, own_header, place_columns
from tallytree.elections.formats.table.questions import columns_of_question
from tallytree.elections.formats.table.rank_columns import (
    continues_the_ranks,
    rank_columns,
    refuse_missing_candidates,
)
from tallytree.elections.formats.table.ranking_cells import ranking_column
from tallytree.errors import InputError
from tallytree.io.body import Body, words_of

_EVIDENT_PLACE = re.compile(r"rank|pref|place|\d(st|nd|rd|th)\b|(first|second|third|th) choice")


class Columns(NamedTuple):
    layout: Layout
    ballot: list[int]  # places come best first
    counts: int | None


def voter_columns(body: Body, options: BallotOptions) -> list[int]:
    """The columns that evidently tell who voted or when. Their cells are not even kept."""
    count = body.find(options.count, "count") if options.count else None
    if options.columns:
        wanted = {count, *(body.find(name, "columns") for name in options.columns)}
        return [column for column in range(body.width) if column not in wanted]

    def tells_of_the_voter(column: int) -> bool:
        if column in body.table.unread:
            return True
        header = body.header.cell(column) if body.header else ""
        cells = [cell for row in body.top[:50] if vocabulary.is_mark(cell := row.cell(column))]
        if vocabulary.place_of(header) and not vocabulary.is_personal(header):
            return False
        if vocabulary.names_an_identifier(header):
            return words_of(header) != "ballot" or not any(">" in cell or ";" in cell for cell in cells)
        if vocabulary.is_personal(header):
            return 2 * sum(len(cell) < 30 and vocabulary.is_rank(cell) for cell in cells) < len(cells)
        if not (cells and all(map(vocabulary.is_time_or_address, cells))):
            return False
        elsewhere = {cell for row in body.top for at, cell in enumerate(row.cells) if at != column}
        return elsewhere.isdisjoint(cells) or (bool(body.header) and len(set(cells)) == len(cells) > 5)

    return [column for column in range(body.width) if column != count and tells_of_the_voter(column)]


def columns_of(cells: Cells, skipped: list[int], options: BallotOptions) -> Columns:
    body = cells.body
    count = body.find(options.count, "count") if options.count else None
    if options.columns:
        given = [body.find(name, "columns") for name in options.columns]
        if len({*given, count}) <= len(given):
            raise InputError("columns and count name one column twice", option="columns")
        if (ranking := ranking_column(cells, given, options)) is not None:
            return Columns("ranking_per_cell", [ranking], count)
        layout = _layout(cells, given, options)
        if layout == "candidate_per_rank" and not options.layout and _ends_in_numbers(cells, given):
            raise marks_in_rows()
        return Columns(layout, in_order(body, given) if layout == "candidate_per_rank" else given, count)
    used = cells.tallies[Kind.NO_MARK] < cells.num_rows
    taken = {*skipped, count}
    headers = {
        column: header
        for column in range(len(cells.codes))
        if column not in taken
        and ((header := body.header.cell(column) if body.header else "") or used[column])
    }
    if count is None:
        count = _count_column(cells, headers)
    free = [column for column in headers if column != count]
    if (ranking := ranking_column(cells, free, options)) is not None:
        return Columns("ranking_per_cell", [ranking], count)
    question = columns_of_question({column: headers[column] for column in free}, options.question)
    if not question and not options.layout:
        refuse_other_layouts(cells, free, count)
    if not (free := question or free):
        raise doubt(body, "no column seems to hold a ballot")
    if options.layout != "candidate_per_rank":
        refuse_scale(cells, free)
    layout = _layout(cells, free, options)
    if layout == "candidate_per_rank":
        ballot = in_order(body, question or place_columns(cells, free, count, bool(options.layout)))
    else:
        ballot = question or rank_columns(cells, free, scores=options.best is not None)
        if options.question is None and options.best != "highest":
            refuse_missing_candidates(cells, ballot, count)
    return Columns(layout, ballot, count)


def _ends_in_numbers(cells: Cells, columns: list[int]) -> bool:
    """Whether these are two columns of words and one of numbers, as a voter, a candidate and a rank are."""
    numeric = cells.tallies[Kind.NUMBER, columns] > cells.tallies[Kind.TEXT, columns]
    return (
        len(columns) == 3
        and bool(numeric[-1])
        and not numeric[:2].all()
        and not _is_place(cells.body, columns[-1])
    )


def _count_column(cells: Cells, headers: dict[int, str]) -> int | None:
    numeric = [column for column in headers if cells.tallies[Kind.NUMBER, column]]
    named = [column for column in numeric if vocabulary.names_a_count(headers[column])]
    if len(named) > 1:
        raise doubt(cells.body, "several columns may say how many voters cast a ballot", named, "count")
    if named and len(numeric) > 2 and continues_the_ranks(cells, named[0], numeric):
        raise doubt(cells.body, "this column may be a candidate or a count of voters", named, "count")
    return named[0] if named else None


def _layout(cells: Cells, columns: list[int], options: BallotOptions) -> Layout:
    if options.layout:
        return options.layout
    body, tallies = cells.body, cells.tallies[:, columns]
    ranks, texts = tallies[Kind.NUMBER] + tallies[Kind.WORDED_RANK], tallies[Kind.TEXT]
    ranked = [column for column, holds in zip(columns, (ranks >= texts) & (ranks > 0), strict=True) if holds]
    named = [column for column, holds in zip(columns, texts > ranks, strict=True) if holds]
    blank = body.header and len(columns) > 1 and not tallies[Kind.FILLER :].any()
    if blank and not any(_is_place(body, column) for column in columns):
        return "rank_per_candidate"
    if not ranked or (not body.header and texts.all()):
        return "candidate_per_rank"
    if len(named) > 1 and (len(ranked) == 1 or sum(_is_place(body, column) for column in named) > 1):
        return "candidate_per_rank"
    if len(ranked) == 1 and named:
        return "candidate_per_rank"
    places = [column for column in ranked if _is_place(body, column)]
    if len(places) > 1 and len({_place(body, column) for column in places}) == 1:
        places = []  # the question's own words, as in "Rank your top three: Ash"
    if min((_place(body, column) or 0 for column in places), default=0) > body.width:
        places = []  # candidates that are numbers, such as years
    if len(places) > 1 and all(
        _EVIDENT_PLACE.search(words_of(own_header(body, column))) for column in places
    ):
        return "candidate_per_rank"
    if body.header and (len(places) < len(ranked) or options.best or tallies[Kind.WORDED_RANK].any()):
        return "rank_per_candidate"
    if not body.header and len(named) > len(ranked):
        return "candidate_per_rank"
    raise InputError(
        "rows of bare numbers can be read in two ways, which may elect different candidates; set layout to "
        "rank_per_candidate if each column is a candidate and the numbers are ranks, or to "
        "candidate_per_rank if each column is a place and the numbers are candidates",
        option="layout",
        choices=["rank_per_candidate", "candidate_per_rank"],
    )


def _is_place(body: Body, column: int) -> bool:
    return _place(body, column) is not None


def _place(body: Body, column: int) -> int | None:
    found = vocabulary.place_of(own_header(body, column))
    return found[0] if found else None
