"""Refusals of tables whose columns could be read in more than one way."""

import re
from collections.abc import Sequence
from typing import get_args

import numpy as np
import pyarrow.compute as pc

from tallytree.elections.ballot_options import Layout
from tallytree.elections.formats.table.cells import Cells, Kind
from tallytree.elections.formats.table.vocabulary import END_OF_A_SCALE, names_a_candidate, names_a_mark
from tallytree.errors import InputError, listed, quoted
from tallytree.io.body import Body, folded, words_of

_MOST_LISTED = 200  # candidates, in a sheet with a row for each
_VOTER = re.compile(r"(voter|judge|ballot|juror|rater|reviewer|respondent) (\d+|\w)")


def doubt(body: Body, cause: str, columns: Sequence[int] = (), option: str = "columns") -> InputError:
    """Columns are shown by header or position, never by what they hold."""
    which = f": {listed(map(body.name, columns))}" if columns else ""
    return InputError(
        f"{cause}{which}; set columns to those of the ballot, and count to the one that says how many "
        f"voters cast it, if any, among: {listed(body.names)}",
        option=option,
        choices=body.names,
    )


def refuse_other_layouts(cells: Cells, columns: list[int], count: int | None) -> None:
    """Refuse a table whose rows are evidently not ballots."""
    body = cells.body
    if not body.header:
        return
    words = [words_of(header) for header in body.header.cells]
    numeric = [column for column in columns if cells.tallies[Kind.NUMBER, column]]
    listing = [c for c, word in enumerate(words) if names_a_candidate(word) and c not in numeric]
    if len(numeric) > 1 and cells.num_rows in (len(numeric), len(words) - 1):
        labels = [folded(row.cells[0]) for row in body.top]
        square = cells.sizes[cells.codes[numeric]]
        hollow = len(square) == cells.num_rows > 2 and not np.nan_to_num(square.diagonal()).any()
        counts = np.nanmax(square, initial=0) > len(square)
        if labels == [folded(header) for header in body.header.cells[1:]][: len(labels)] or (
            hollow and counts
        ):
            raise _other(
                "a pairwise matrix; set layout to pairwise if a cell counts the voters who prefer its row "
                "to its column"
            )
    if (
        sum(bool(_VOTER.fullmatch(word)) for word in words) > 1
        or (listing and len(numeric) > 1)
        or _ranks_run_down(cells, numeric)
    ):
        raise _other(
            "a row for each candidate; swap its rows and columns or, if a row is a ballot, set layout"
        )
    if (listing and count is None and len(words) > 1) or (
        len(numeric) == 1 and len(words) > 1 and names_a_mark(words[numeric[0]])
    ):
        raise marks_in_rows()


def refuse_scale(cells: Cells, columns: list[int]) -> None:
    """Refuse a grid whose ranks are words from "Most preferred" to "Least preferred"."""
    ends = np.asarray(pc.match_substring_regex(cells.plain, END_OF_A_SCALE))
    if ends.any() and 2 * ends[cells.codes[columns]].any(axis=1).sum() > max(len(columns), 2):
        word = cells.texts[int((ends & (cells.uses(columns) > 0)).argmax())].as_py()
        raise InputError(
            f"the ranks are words, such as {quoted(word)}, and their order is not known; "
            "replace each with its number, with 1 for the best",
            cells.first(columns, ends)[0],
        )


def _ranks_run_down(cells: Cells, columns: list[int]) -> bool:
    """Whether each column is a ranking of the rows, while most rows repeat a number."""
    if len(columns) < 3 or not 2 < cells.num_rows <= _MOST_LISTED:
        return False
    numbers = cells.sizes[cells.codes[columns]]
    down, across = np.sort(numbers, axis=1), np.sort(numbers, axis=0)
    strict = (down == np.arange(1, cells.num_rows + 1)) | np.isnan(down)
    return bool(strict.all() and (across[1:] == across[:-1]).any(axis=0).mean() > 0.5)


def marks_in_rows() -> InputError:
    return _other(
        "a row for each voter and candidate; if so, set layout to row_per_mark, and columns to the "
        "voter's, the candidate's and the rank's or score's"
    )


def _other(what: str) -> InputError:
    return InputError(f"this table seems to hold {what}", option="layout", choices=get_args(Layout))
