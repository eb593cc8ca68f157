"""Ballots from ranks or scores, with a column or a row for each candidate."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.candidates import checked_candidates
from tallytree.elections.formats.overvotes import has_rules, marks_that_count
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.texts import Kind
from tallytree.elections.formats.table.words import grid_of
from tallytree.elections.spelling import folded, tidy
from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import Findings
from tallytree.kernels.schulze.codes_to_marks import NO_MARK, marks_from_codes
from tallytree.kernels.schulze.marks import NO_OPINION

_MOST_WORDS_OFFERED = 50
_NONE = (NO_MARK, NO_OPINION)


def read_rank_columns(cells: Cells, counts: NDArray[np.int64], findings: Findings) -> Ballots:
    ballot = cells.columns.ballot
    headers = list(map(cells.body.name, ballot))
    if cells.body.header and (short := int(cells.short.sum())):
        findings.repairs["short rows filled with empty cells"] = short
        findings.warnings.append(
            f"{short:,} of the rows had fewer cells than the header; the last were read as empty"
        )
    filled = cells.within_rows(ballot)
    codes = cells.codes_of(filled if filled == ballot[: len(filled)] else ballot)
    levels = _levels(cells, findings)
    if has_rules(cells.plan):
        rows, columns = np.nonzero(~np.isin(levels, _NONE)[codes.T])
        gone = ~ranks_that_count(cells, rows, codes[columns, rows], counts, findings)
        codes = codes.copy()
        codes[columns[gone], rows[gone]] = 0
    return _ballots(codes, levels, candidates_in(headers), counts)


def read_rank_rows(cells: Cells, counts: NDArray[np.int64], findings: Findings) -> Ballots:
    columns, plan = cells.columns, cells.plan
    if columns.label is None:
        cause = "set label to the column that names the candidates"
        raise InputError(cause, option="label", choices=cells.body.keys())
    labels = cells.codes[columns.label]
    first_rows = np.zeros(len(labels), np.bool_)
    first_rows[np.unique(labels, return_index=True)[1]] = True
    for line in cells.lines[~first_rows | (labels == 0)][:1].tolist():
        cause = f"the name under {quoted(cells.body.name(columns.label))} is empty, or is on an earlier row"
        raise InputError(cause, line, "skip_lines", remedy="correct it, or set skip_lines")
    names = list(map(tidy, cells.texts.at(labels)))
    codes, levels = cells.codes_of(columns.ballot).T, _levels(cells, findings)
    lower = {cells.body.find(name, "lower_is_better") for name in plan.lower_is_better if name != "none"}
    if lower - set(columns.ballot):
        cause = "a column in which less is more is no judge's"
        raise InputError(
            cause,
            option="lower_is_better",
            choices=cells.body.keys(columns.ballot),
            remedy="correct lower_is_better",
        )
    if lower and plan.best == "highest":  # those columns get codes of their own, in the opposite order
        codes = codes + len(levels) * np.isin(columns.ballot, list(lower))
        levels = np.concatenate([levels, np.where(np.isin(levels, _NONE), levels, levels.max() - levels)])
    ballots = _ballots(codes, levels, names, counts)
    # A gap among scores is a score that is missing, and no low one.
    return replace(ballots, unranked="ignored") if plan.best == "highest" else ballots


def candidates_in(headers: list[str]) -> list[str]:
    """The headers or, where all are rows of one form's grid, what stands in their brackets."""
    grids = [grid for header in headers if (grid := grid_of(header))]
    one_grid = len(grids) == len(headers) and len({folded(question) for question, _ in grids}) == 1
    return [tidy(name) for name in ([row for _, row in grids] if one_grid else headers)]


def levels_of(cells: Cells, columns: list[int], findings: Findings) -> NDArray[Any]:
    """For each text, its place among the distinct marks in these columns, from 0 for the best; else NaN."""
    texts, plan, uses = cells.texts, cells.plan, cells.uses(columns)
    if (faulty := (uses > 0) & (texts.kinds > Kind.FILLER) & ~texts.is_mark).any():
        raise _no_rank(cells, columns, faulty)
    marked = (uses > 0) & texts.is_mark
    numbers, positions = np.unique(cells.numbers(columns, marked, texts), return_inverse=True)
    levels = np.full(len(uses), np.nan, np.float32 if len(numbers) < 2**24 else np.float64)
    levels[marked] = len(numbers) - 1 - positions if plan.best == "highest" and not plan.marks else positions
    if "0" in plan.no_mark and uses[texts.matching("^0$")].any():
        findings.warnings.append("0 was read as unranked")
    cells.count_no_marks(uses, np.isin(texts.kinds, [Kind.NO_MARK, Kind.FILLER]), findings)
    no_opinions = int(uses[texts.kinds == Kind.NO_OPINION].sum())
    findings.repairs['"no opinion" cells left out of comparisons'] = no_opinions
    return levels


def ranks_that_count(
    cells: Cells, ballots: NDArray[Any], codes: NDArray[Any], counts: NDArray[np.int64], findings: Findings
) -> NDArray[np.bool_]:
    """As `marks_that_count`. Each mark has its ballot and its text, and they are in any order."""
    ranks = cells.texts.sizes[codes]
    if (cells.plan.best == "highest" and not cells.plan.marks) or not ((ranks >= 1) & (ranks % 1 == 0)).all():
        option = "overvote" if cells.plan.overvote else "max_skipped_ranks"
        cause = "overvotes and skipped ranks need ranks that count 1, 2, 3 from the best"
        raise InputError(cause, option=option, remedy=f"leave {option} unset")
    order, kept = np.lexsort((ranks, ballots)), np.empty(len(ranks), np.bool_)
    voters = cells.voters_in(counts)
    kept[order] = marks_that_count(ballots[order], ranks[order], voters, cells.plan, findings)
    return kept


def _levels(cells: Cells, findings: Findings) -> NDArray[np.int32]:
    levels = np.asarray(np.nan_to_num(levels_of(cells, cells.marking, findings), nan=NO_MARK), np.int32)
    levels[cells.texts.kinds == Kind.NO_OPINION] = NO_OPINION
    return levels


def _ballots(
    codes: NDArray[Any], levels: NDArray[np.int32], names: list[str], counts: NDArray[np.int64]
) -> Ballots:
    """`codes` is candidates × ballots. It may lack the last candidates, where no ballot marks them."""
    candidates = checked_candidates(names, len(names))
    return Ballots(candidates, marks_from_codes(codes.T, levels, len(names), counts))


def _no_rank(cells: Cells, columns: list[int], faulty: NDArray[np.bool_]) -> InputError:
    line, column = cells.first(columns, faulty)
    cause = f"the cell under {column} is not {'among the marks' if cells.plan.marks else 'a rank'}"
    # A word that one voter alone wrote may be that voter's name.
    common = (cells.uses(columns) > 1) | cells.texts.matching(r"^\PL*\pL?\PL*$")
    words = cells.texts.where(faulty & common, _MOST_WORDS_OFFERED)
    among = f", among: {listed(words)}" if words else ""
    remedy = f"correct it, set columns if its column is no part of the ballot, or set marks or no_mark{among}"
    return InputError(cause, line, "no_mark" if words else None, words, remedy)
