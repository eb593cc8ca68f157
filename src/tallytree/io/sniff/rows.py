"""Rows that people write among the data: totals, units, notes, ruled lines and the header again."""

import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from tallytree.io.sniff.columns import columns_of
from tallytree.io.sniff.decision import Proposal, evident, in_doubt
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table import Row
from tallytree.io.tables.table_body import Body, folded
from tallytree.options import FileOptions

TOTALS, UNITS, NOTES = "totals", "units or a second header", "notes"
ROUNDING_OF_A_MEAN = 0.051

_TOTAL = r"(?:grand |sub ?-?)?totals?|sum|average|mean"
# A text that says "total" and nothing else, and one that has the word. Arrow and `re` both read these.
SAYS_TOTAL = rf"^(?:{_TOTAL})(?: (?:rank|score|points|votes|voters|ballots))?:?$"
HAS_TOTAL = rf"\b(?:{_TOTAL})\b"
_RULED = re.compile(r"[-=+: ]{3,}|\(\d+ rows?\)")  # psql also counts the rows
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MOST_COLUMNS = 60
_MOST_TOTALS = 1000
_MOST_LINES_NAMED = 5


def rows_of_no_data(
    body: Body,
    plan: FileOptions,
    doubtful: Mapping[int, str] | None = None,
    among: Collection[int] | None = None,
) -> list[Proposal]:
    """Of the top of a table. `doubtful` has more lines that may be no data, each with what it may be.

    Lines that are not `among` these are known to be data.
    """
    if len(body.top) < 2:
        return []
    rows = [Row(row.line, row.cells[:_MOST_COLUMNS]) for row in body.top]
    heading = body.headings[:_MOST_COLUMNS]
    repeats = body.width > 1 and bool(heading) and not heading[-1].isdecimal()
    sure = {r.line for r in rows if (repeats and r.cells == heading) or (r.filled and _is_ruled(r))}
    rows = [row for row in rows if row.line not in sure] or rows
    totals, perhaps = _totals(body, rows)
    doubts = dict.fromkeys(perhaps, TOTALS) | dict(doubtful or {})
    if body.header and body.width > 1:
        doubts |= {rows[0].line: UNITS} if _holds_units(body, rows) else {}
        doubts |= dict.fromkeys(notes_in(rows, rows), NOTES) if body.table.is_short else {}
    suspects = {*sure, *totals, *doubts} if among is None else set(among)
    return passing_over(
        plan, (sure | totals) & suspects, {n: doubts[n] for n in suspects.intersection(doubts)}
    )


def passing_over(plan: FileOptions, sure: Collection[int], doubtful: Mapping[int, str]) -> list[Proposal]:
    """`none` among the lines says that all other rows are data."""
    if "none" in plan.skip_lines:
        return []
    known = sorted({*sure, *(line for line in plan.skip_lines if line != "none")})
    if not (doubtful := {line: doubtful[line] for line in sorted(doubtful) if line not in known}):
        return evident(skip_lines=known) if sure else []
    what = " or ".join(dict.fromkeys(doubtful.values()))
    kinds = list(doubtful.values())[: _MOST_LINES_NAMED - 1]
    groups = [list(doubtful), *([n for n in doubtful if doubtful[n] == kind] for kind in kinds)]
    without = [
        Proposal(
            {"skip_lines": [*sorted([*known, *lines]), *(["none"] if len(lines) < len(doubtful) else [])]},
            f"{lines_are(lines)} left out, as {what if lines is groups[0] else doubtful[lines[0]]}.",
        )
        for lines in groups
    ]
    kept = Proposal({"skip_lines": [*known, "none"]}, f"{lines_are(doubtful)} data.")
    return in_doubt(f"this row may be data, or {what}", *without, kept, line=min(doubtful))


def lines_are(lines: Collection[int]) -> str:
    more = f" and {len(lines) - _MOST_LINES_NAMED:,} more" if len(lines) > _MOST_LINES_NAMED else ""
    named = ", ".join(map(str, list(lines)[:_MOST_LINES_NAMED])) + more
    return f"Line {named} is" if len(lines) == 1 else f"Lines {named} are"


def _is_ruled(row: Row) -> bool:
    return all(map(_RULED.fullmatch, row.filled))


def _totals(body: Body, rows: list[Row]) -> tuple[set[int], set[int]]:
    """The lines that can only be totals, and those that may be. Anyone may be called Total."""
    columns = columns_of(body, _MOST_COLUMNS)
    labelled = np.array([has_total(" | ".join(row.cells)) for row in rows])
    texts = [column for column in columns if column.textual]
    suspects = labelled | [bool(texts) and not any(row.cell(c.at) for c in texts) for row in rows]
    # In any language, a total stands last and shares no name with the rows above.
    apart = texts and all(column.cells.count(rows[-1].cell(column.at)) < 2 for column in texts)
    suspects[-1] |= bool(apart) and body.table.is_short and len(rows) > 4
    if not suspects.any():
        return set(), set()
    numbers = rough_numbers(rows, [column.at for column in columns if column.numeric])
    sums = [rows[at] for at in summing_rows(numbers, suspects)]
    named = [row for row, has_word in zip(rows, labelled, strict=True) if has_word and is_labelled_total(row)]
    sure = {row.line for row in named if row in sums and (len(row.filled) < body.width or len(numbers) > 1)}
    last = [row for row in named if row is rows[-1] or len(row.filled) < body.width or len(numbers) > 1]
    alike = [row for row, has_word in zip(rows, labelled, strict=True) if has_word]
    alike = alike if any(row in sums for row in alike) else []  # a section may have one row
    return sure, {row.line for row in (*sums, *last, *alike)} - sure


def rough_numbers(rows: list[Row], columns: list[int]) -> NDArray[np.float64]:
    """Columns × rows, with NaN for what is no plain number."""
    cells = (row.cell(column).replace(",", ".") for column in columns for row in rows)
    numbers = [float(cell) if _PLAIN_NUMBER.fullmatch(cell) else np.nan for cell in cells]
    return np.reshape(numbers, (len(columns), len(rows)))


def summing_rows(numbers: NDArray[np.float64], suspects: NDArray[np.bool_]) -> list[int]:
    """Those of the suspects that hold the sums or the means of several rows. `numbers` is columns × rows.

    A total covers the rows back to the last total, those on to the next, or all.
    """
    rows = np.flatnonzero(suspects).tolist()
    if not 0 < len(rows) <= _MOST_TOTALS:
        return []
    data = np.where(suspects | ~np.isfinite(numbers), np.nan, numbers)
    edges = [0, *rows]
    sums = np.add.reduceat(np.nan_to_num(data), edges, axis=1)
    counts = np.add.reduceat(~np.isnan(data), edges, axis=1, dtype=np.int64)

    def covers(own: NDArray[np.float64], sections: slice) -> bool:
        total, count = sums[:, sections].sum(axis=1), counts[:, sections].sum(axis=1)
        mean = np.abs(own - total / np.maximum(count, 1)) < ROUNDING_OF_A_MEAN
        summed = (np.isclose(own, total, 1e-6) | np.isnan(own)).all()
        averaged = (mean | np.isnan(own)).all() and (own % 1 > 0).any()
        return bool(count.max() > 1 and (summed or averaged))

    return [
        row
        for at, row in enumerate(rows)
        if (np.abs(numbers[:, row]) > 0).any()
        and np.isfinite(numbers[:, row]).any()
        and any(
            covers(numbers[:, row], part) for part in (slice(at, at + 1), slice(at + 1, at + 2), slice(None))
        )
    ]


def _holds_units(body: Body, rows: list[Row]) -> bool:
    """Whether the first row has no number, and words of its own or no label, above columns of numbers."""
    first, *below = rows
    if any(map(is_number, first.cells)):
        return False
    columns = range(min(body.width, _MOST_COLUMNS))
    numeric = [c for c in columns if _mostly_numbers(row.cell(c) for row in below)]
    words = any(re.search(r"[^\W\d]|%", first.cell(column)) for column in numeric)
    labels = [c for c in columns if c not in numeric and all(row.cell(c) for row in below)]
    own = words and {cell for row in below for cell in row.filled}.isdisjoint(first.filled)
    return bool(own or (numeric and labels and not any(map(first.cell, labels))))


def _mostly_numbers(cells: Iterable[str]) -> bool:
    filled = list(filter(None, cells))[:_MOST_COLUMNS]
    return 2 * sum(map(is_number, filled)) > len(filled)


def notes_in(last: list[Row], top: list[Row]) -> list[int]:
    """The last lines, below an empty row or a total, where each holds one phrase that no other has."""

    def is_note(row: Row) -> bool:
        text = "".join(row.cells)
        phrase = len(row.filled) == 1 and re.search(r"[^\W\d]{2}.* |[^\W\d]:| .*[^\W\d]{3}", text)
        return bool(phrase) and not any(text in each.cells for each in (*top, *last) if each.line != row.line)

    at = len(last)
    while at > 1 and is_note(last[at - 1]):
        at -= 1
    starts = (
        start
        for start in range(at, len(last))
        if last[start].is_apart_from(last[start - 1]) or is_labelled_total(last[start - 1])
    )
    return next(([row.line for row in last[start:]] for start in starts), [])


def is_labelled_total(row: Row) -> bool:
    """Whether the row holds numbers and one word, such as Total."""
    texts = [cell for cell in row.filled if not (cell.isascii() and cell.isdigit()) and not is_number(cell)]
    return len(texts) == 1 < len(row.filled) and bool(re.match(SAYS_TOTAL, folded(texts[0])))


def has_total(cell: str) -> bool:
    return bool(re.search(HAS_TOTAL, cell.lower()))
