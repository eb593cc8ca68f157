"""Ballots from a row for each mark: a voter, a candidate, and a rank or a score."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.builder import places_of, repeated_marks, report_repeats
from tallytree.elections.formats.table import vocabulary
from tallytree.elections.formats.table.cells import Cells, Kind
from tallytree.elections.formats.table.questions import contest_column
from tallytree.elections.formats.table.ranks import numbers_in, which_is_best
from tallytree.elections.spelling import merge_spellings
from tallytree.errors import InputError, listed, quoted
from tallytree.io.body import Body, words_of
from tallytree.io.lookalike_names import lookalike_warnings
from tallytree.io.reading import Findings
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.limits import check_limit

_VOTER = re.compile(
    r"(voter|judge|ballot|juror|rater|reviewer|respondent|response|user|member|participant|annotator|"
    r"benchmark|task|dataset|query|cvr)( ?(id|name|no|number))?|e ?mail( address)?"
)
# These name the candidate only where no plainer header does.
_CHOICE = re.compile(r"(choice|system|method|algorithm|team|project|title|player)( name| id)?")


class LongColumns(NamedTuple):
    voter: int
    candidate: int
    mark: int


def long_columns(body: Body, options: BallotOptions) -> LongColumns | None:
    """The three columns, where `layout` or the header says that a row is one mark."""
    stated = options.layout == "row_per_mark"
    if options.layout and not stated:
        return None
    given = [body.find(name, "columns") for name in options.columns]
    if stated and given:
        if len(set(given)) != 3 or len(given) != 3:
            raise _which_columns(body, "columns must name three columns")
        return LongColumns(*given)
    count = body.find(options.count, "count") if options.count else None
    columns = [column for column in given or range(body.width) if column != count]
    marks, candidates, voters = _parts(body, columns, options)
    if stated and len(columns) == 3 and not candidates and _holds_numbers(body, columns[2]):
        voter = voters[0] if len(voters) == 1 else columns[0]
        return LongColumns(voter, columns[0] + columns[1] - voter, columns[2])
    if not (marks and candidates and voters):
        if stated:
            raise _which_columns(body, "the header does not tell the columns apart")
        return None
    groups = [len({row.cell(column) for row in body.top}) for column in voters]
    if (
        not stated
        and min(groups) == len(body.top)
        and (len(body.top) > 1 or _holds_numbers(body, candidates[0]))
    ):
        return None  # no voter has two rows
    if (
        not stated
        and _holds_numbers(body, candidates[0])
        and not _VOTER.fullmatch(words_of(body.name(voters[0])))
    ):
        return None
    together = len({tuple(map(row.cell, voters)) for row in body.top})
    if len(marks) > 1 or len(candidates) > 1 or together != min(groups):
        raise _which_columns(body, "a row seems to hold one mark, and several columns could play one part")
    return LongColumns(voters[0], candidates[0], marks[0])


def _parts(body: Body, columns: list[int], options: BallotOptions) -> tuple[list[int], list[int], list[int]]:
    """The columns that may hold the mark, the candidate and the voter. Two known headers give the third."""
    words = {column: words_of(body.name(column)) for column in columns}
    marks = [c for c in columns if vocabulary.names_a_mark(words[c]) and _holds_numbers(body, c)]
    if options.best != "highest":
        marks = [c for c in marks if vocabulary.best_under(words[c]) == "lowest"] or marks
    candidates = [c for c in columns if vocabulary.names_a_candidate(words[c])]
    candidates = candidates or [c for c in columns if _CHOICE.fullmatch(words[c])]
    candidates = [c for c in candidates if not _holds_numbers(body, c)] or candidates
    voters = [c for c in columns if _VOTER.fullmatch(words[c])]
    rest = [column for column in columns if column not in (*marks, *candidates, *voters)]
    if marks and candidates:
        voters = voters or [c for c in rest if len(rest) == 1 or c != contest_column(body)]
    elif candidates and voters and len(rest) == 1:
        marks = [c for c in rest if _holds_numbers(body, c) and not vocabulary.names_a_count(words[c])]
    elif marks and voters:
        named = (c for c in rest if words[c].endswith(" id") or not _holds_numbers(body, c))
        candidates = [column for column in named if _lists_candidates(body, voters[0], column)]
    return marks, candidates, voters


def _lists_candidates(body: Body, voter: int, column: int) -> bool:
    """Whether the column's names recur, and never for one voter."""
    pairs = {(row.cell(voter), row.cell(column)) for row in body.top}
    return len({name for _, name in pairs}) < len(pairs) == len(body.top)


def read_long_rows(
    cells: Cells, columns: list[int], counts: NDArray[np.int64], options: BallotOptions, findings: Findings
) -> Ballots:
    body, (voter, candidate, mark) = cells.body, columns
    _refuse(cells, voter, np.arange(len(cells.texts)) == 0, "is empty")
    _refuse(cells, mark, cells.kinds == Kind.TEXT, "is not a rank or a score")
    voters = pc.dictionary_encode(cells.codes[voter])
    ballots, num_ballots = voters.indices.to_numpy(), len(voters.dictionary)
    if (alike := num_ballots - len(cells.plain.take(voters.dictionary).unique())) > 0:
        findings.warnings.append(
            f"{alike:,} voters differ from another only in case or accents' form, and were kept apart"
        )
    weights = np.zeros(num_ballots, np.int64)
    weights[ballots] = counts
    if (unequal := weights[ballots] != counts).any():
        raise InputError("this voter's rows differ in their counts", cells.line(int(unequal.argmax())))

    named = (cells.uses([candidate]) > 0) & (cells.kinds > Kind.NO_OPINION)
    check_limit("max_candidates", int(named.sum()), "candidates")
    cells.count_no_marks(cells.uses([candidate]), ~named, findings)
    written = cells.texts.filter(named).to_pylist()
    if not written:
        raise InputError("there are no candidates: no row names one")
    choices = np.where(named, np.cumsum(named) - 1, -1).astype(np.int32)[cells.codes[candidate]]
    best = options.best or vocabulary.best_under(body.name(mark))
    levels = _levels(cells, mark, ballots, best, options, findings)
    rows = np.flatnonzero((choices >= 0) & (levels >= 0))
    rows = rows[np.argsort(ballots[rows] * (levels.max() + 1) + levels[rows], kind="stable")]
    offsets = np.searchsorted(ballots[rows], np.arange(num_ballots + 1))
    names, meant = merge_spellings(written, offsets, choices[rows], findings)
    findings.warnings += lookalike_warnings(pa.array(names), case=False)
    if len(repeats := repeated_marks(offsets, meant[choices[rows]])):
        if best == "highest" or 2 * len(repeats) >= len(rows):
            raise InputError(
                "this voter has another row for this candidate; keep one row for each voter and candidate",
                cells.line(int(rows[repeats].min())),
            )
        report_repeats(len(repeats), findings)
        rows, offsets = np.delete(rows, repeats), offsets - np.searchsorted(repeats, offsets)
    first = np.zeros(num_ballots, np.int32)
    first[ballots[rows[levels[rows] == 0]]] = NO_OPINION
    return Ballots(
        names, Marks(offsets, meant[choices[rows]], places_of(offsets, levels[rows], first), weights)
    )


def _levels(
    cells: Cells,
    mark: int,
    ballots: NDArray[Any],
    best: str | None,
    options: BallotOptions,
    findings: Findings,
) -> NDArray[np.int64]:
    """For each row: -1 for no mark, 0 for no opinion, and from 1 up for the best number to the worst."""
    uses, header = cells.uses([mark]), quoted(cells.body.name(mark))
    marked = (uses > 0) & (cells.kinds >= Kind.NUMBER)
    numbers, positions = np.unique(numbers_in(cells, [mark], marked, options), return_inverse=True)
    if best is None:
        raise which_is_best(f"the numbers under {header} may be ranks or scores")
    if best == "lowest" and not options.best and ((numbers < 0) | (numbers % 0.5 != 0)).any():
        raise which_is_best(
            f"some numbers under {header} are negative or have fractions, so they may be scores"
        )
    if best == "highest" and not options.best:
        findings.warnings.append(f"the highest number under {header} was read as the best; if not, set best")
    cells.count_no_marks(uses, np.isin(cells.kinds, [Kind.NO_MARK, Kind.FILLER]), findings)
    by_text = np.where(cells.kinds == Kind.NO_OPINION, 0, -1)
    findings.repairs['"no opinion" cells left out of comparisons'] = int(uses[by_text == 0].sum())
    by_text[marked] = positions + 1 if best == "lowest" else len(numbers) - positions
    levels: NDArray[np.int64] = by_text[cells.codes[mark]]
    if best == "lowest" and len(numbers) and numbers[0] == 0:
        zeros = np.bincount(ballots[levels == 1], minlength=ballots.max() + 1)[ballots[levels > 0]]
        if zeros.max() == 1 and (zeros.min() == 1 or options.best):
            findings.notes.append("No ballot repeats 0, so 0 is the first place.")
        else:
            findings.repairs["zeros read as unranked"] = int(np.count_nonzero(levels == 1))
            findings.warnings.append("0 was read as unranked; if the numbers are scores, set best to highest")
            levels[levels == 1] = -1
    return levels


def _holds_numbers(body: Body, column: int) -> bool:
    cells = [cell for cell in body.sample(column)[:50] if vocabulary.is_mark(cell)]
    return 2 * sum(map(vocabulary.is_rank, cells)) > len(cells)


def _refuse(cells: Cells, column: int, faulty: NDArray[np.bool_], cause: str) -> None:
    if faulty[cells.codes[column]].any():
        raise InputError(
            f"the cell under {quoted(cells.body.name(column))} {cause}", cells.first([column], faulty)[0]
        )


def _which_columns(body: Body, cause: str) -> InputError:
    return InputError(
        f"{cause}; set layout to row_per_mark, and columns to the voter's, the candidate's and the rank's or "
        f"score's, in that order, among: {listed(body.names)}",
        option="columns",
        choices=body.names,
    )
