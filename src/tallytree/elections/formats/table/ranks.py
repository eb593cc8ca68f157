"""Ballots from a column for each candidate, whose cells are ranks or scores."""

from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.counts import MOST_VOTERS
from tallytree.elections.formats.table.cells import Cells, Kind
from tallytree.elections.formats.table.questions import candidate_in
from tallytree.elections.formats.table.vocabulary import asks_for_scores, grid_of
from tallytree.elections.spelling import tidy
from tallytree.errors import InputError, listed, quoted
from tallytree.io.numbers import written_numbers
from tallytree.io.reading import Findings

_SEEN_BUT_UNANSWERED = -99  # as Qualtrics writes it
_FEWEST_TO_JUDGE = 10  # ballots whose ties tell scores from ranks


def read_ranks(
    cells: Cells, columns: list[int], counts: NDArray[np.int64], options: BallotOptions, findings: Findings
) -> Ballots:
    body, uses = cells.body, cells.uses(columns)
    if (faulty := (uses > 0) & (cells.kinds == Kind.TEXT)).any():
        line, column = cells.first(columns, faulty)
        raise InputError(
            f"the cell under {quoted(body.name(column))} is not a rank; write a number there or leave it "
            "empty or, if the column is no candidate, set columns",
            line,
        )
    blank = np.isin(cells.kinds, [Kind.NO_MARK, Kind.FILLER])
    if (
        options.best != "highest"
        and (cells.sizes[(uses > 0) & (cells.sizes < 0)] == _SEEN_BUT_UNANSWERED).all()
    ):
        blank |= cells.sizes == _SEEN_BUT_UNANSWERED
    marked = (uses > 0) & (cells.kinds >= Kind.NUMBER) & ~blank
    headers = [body.name(column) for column in columns]
    # Only the order of the numbers counts, so each stands as its position among the distinct ones.
    numbers, positions = np.unique(numbers_in(cells, columns, marked, options), return_inverse=True)
    levels = np.full(len(uses), np.nan, np.float32 if len(numbers) < 2**24 else np.float64)
    levels[marked] = positions
    codes = cells.codes[columns]
    ranks = levels[codes]
    if options.best == "highest":
        np.negative(ranks, out=ranks)
    elif len(numbers):
        worded = bool((marked & (cells.kinds == Kind.WORDED_RANK)).any())
        if options.best is None and not worded:
            if all(map(asks_for_scores, headers)):
                raise which_is_best("the headers speak of scores")
            _refuse_scores(ranks, numbers, findings)
        if numbers[0] == 0 and _zero_is_unranked(ranks, numbers, options.best is not None, findings):
            findings.repairs["zeros read as unranked"] = int(np.count_nonzero(ranks == 0))
            ranks[ranks == 0] = np.nan
    cells.count_no_marks(uses, blank, findings)
    silent = (uses > 0) & (cells.kinds == Kind.NO_OPINION)
    findings.repairs['"no opinion" cells left out of comparisons'] = int(uses[silent].sum())
    if body.header and cells.short_rows:
        findings.repairs["short rows filled with empty cells"] = cells.short_rows
        findings.warnings.append(
            f"{cells.short_rows:,} of the rows had fewer cells than the header; the last were read as empty"
        )
    unmarked = [headers[at] for at in np.flatnonzero(cells.tallies[Kind.NO_MARK, columns] == cells.num_rows)]
    if unmarked := [header for header in unmarked if not (options.columns or grid_of(header))]:
        findings.warnings.append(f"no ballot marks {listed(unmarked)}; to leave a column out, set columns")
    names = [tidy(candidate_in(header, headers)) for header in headers]
    return Ballots.from_ranks(ranks.T, names, counts, no_opinion=silent[codes].T if silent.any() else None)


def numbers_in(
    cells: Cells, columns: list[int], wanted: NDArray[np.bool_], options: BallotOptions
) -> NDArray[Any]:
    """The numbers that the `wanted` texts stand for, which occur in these columns."""
    codes = np.flatnonzero(wanted)

    def refuse(at: int, cause: str, about_mark: bool) -> NoReturn:
        line, column = cells.first(columns, np.arange(len(wanted)) == codes[at])
        cause = f"under {quoted(cells.body.name(column))}, {cause}"
        if about_mark:
            raise InputError(f"{cause}; set decimal to point or comma", line, "decimal", ["point", "comma"])
        raise InputError(cause, line)

    numerals = pa.chunked_array([cells.numerals.take(codes)])
    numbers, _ = written_numbers(numerals, options.decimal, cells.body.table.delimiter, refuse)
    for at in np.flatnonzero(np.isinf(numbers))[:1]:
        refuse(int(at), "the number is infinite", False)
    return numbers


def _refuse_scores(ranks: NDArray[Any], numbers: NDArray[Any], findings: Findings) -> None:
    if numbers[0] < 0:
        raise which_is_best("some numbers are negative, so they may be scores")
    if (numbers % 0.5).any() or 0 < numbers[0] < 1:  # tied ranks are sometimes averaged to halves
        raise which_is_best("some numbers have fractions, so they may be scores")
    if numbers[0] == 0:
        return
    # Ties pile up at the unloved end.
    smallest, largest = np.fmin.reduce(ranks), np.fmax.reduce(ranks)
    telling = smallest < largest
    low, high = (int((((ranks == end).sum(axis=0) > 1) & telling).sum()) for end in (smallest, largest))
    ballots = int(telling.sum())
    if ballots >= _FEWEST_TO_JUDGE and 2 * low > ballots and 2 * high < low:
        raise which_is_best(
            f"the numbers look like scores: {low:,} of {ballots:,} ballots tie at their smallest number, "
            f"and {high:,} at their largest"
        )
    _warn_of_scores(ranks, numbers, findings)


def _warn_of_scores(ranks: NDArray[Any], numbers: NDArray[Any], findings: Findings) -> None:
    """Voters who rank start at 1, and need no more numbers than there are candidates."""
    smallest = np.fmin.reduce(ranks)
    smallest = numbers[smallest[smallest == smallest].astype(np.intp)]
    if 4 * (lacking := np.count_nonzero(smallest >= 2)) > len(smallest):
        sign = f"{lacking:,} of {len(smallest):,} ballots have no 1"
    elif numbers[-1] > len(ranks):
        sign = f"the numbers run up to {numbers[-1]:g} for {len(ranks):,} candidates"
    else:
        return
    findings.warnings.append(
        f"{sign}, and the lowest number was read as the best; for scores, set best to highest"
    )


def _zero_is_unranked(ranks: NDArray[Any], numbers: NDArray[Any], lowest: bool, findings: Findings) -> bool:
    ordered = np.sort(ranks.T, axis=1)
    steps = np.arange(len(ranks))
    if (numbers == np.arange(len(numbers))).all() and ((ordered == steps) | np.isnan(ordered)).all():
        findings.notes.append("Every ballot counts from 0, so 0 is the first place.")
        return False
    repeats = ordered[:, 1:] == ordered[:, :-1]
    zeros = ordered[:, 1:] == 0
    if lowest and not (repeats & zeros).any():
        findings.warnings.append("0 was read as the first place, as best is lowest and no ballot repeats it")
        return False
    if not lowest and (repeats & ~zeros).any():
        raise which_is_best("the numbers include 0 and ballots repeat others, so they may be scores")
    findings.warnings.append("0 was read as unranked; if the numbers are scores, set best to highest")
    return True


def which_is_best(cause: str) -> InputError:
    return InputError(
        f"{cause}; set best to lowest for ranks, or to highest for scores",
        option="best",
        choices=["lowest", "highest"],
    )


def counts_in(cells: Cells, columns: list[int], options: BallotOptions) -> NDArray[np.int64]:
    """The number of voters that each text in these columns stands for."""
    used = cells.uses(columns) > 0
    numeric = used & (cells.kinds == Kind.NUMBER)
    numbers = numbers_in(cells, columns, numeric, options)
    if (
        grouped := numeric & np.asarray(pc.match_substring_regex(cells.texts, r"^[1-9]\d{0,2}\.\d{3}$"))
    ).any() and not options.decimal:
        cause = "this count may have a decimal mark or a thousands separator; set decimal to point or comma"
        raise InputError(cause, cells.first(columns, grouped)[0], "decimal", ["point", "comma"])
    faulty = used.copy()
    faulty[numeric] = (numbers < 0) | (numbers % 1 != 0) | (numbers >= MOST_VOTERS)
    if faulty.any():
        line, column = cells.first(columns, faulty)
        cause = (
            f"the cell under {quoted(cells.body.name(column))} must be a whole number of voters, from 0 up"
        )
        raise InputError(cause, line)
    counts = np.zeros(len(used), np.int64)
    counts[numeric] = numbers
    return counts
