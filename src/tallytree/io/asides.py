"""Rows that people write among the data: totals, units, notes, and the header again."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.io.body import Body, folded
from tallytree.io.numbers import is_number
from tallytree.io.plan import Draft
from tallytree.io.table import MOST_COLUMNS_JUDGED, Row

TOTALS, UNITS, NOTES, HEADER = "totals", "units or a second header", "notes", "the header again"

_TOTAL = r"(?:grand |sub ?-?)?totals?|sum|average|mean"
# A text that says "total" and nothing else, and one that has the word. Arrow and `re` both read these.
SAYS_TOTAL = rf"^(?:{_TOTAL})(?: (?:rank|score|points|votes|voters|ballots))?:?$"
HAS_TOTAL = rf"\b(?:{_TOTAL})\b"
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MOST_TOTALS = 1000
_MOST_LINES_NAMED = 5
ROUNDING_OF_A_MEAN = 0.051


def rough_numbers(rows: list[Row], columns: list[int]) -> NDArray[np.float64]:
    """Columns × rows, with NaN for what is no plain number."""
    cells = (row.cell(column).replace(",", ".") for column in columns for row in rows)
    numbers = [float(cell) if _PLAIN_NUMBER.fullmatch(cell) else np.nan for cell in cells]
    return np.reshape(numbers, (len(columns), len(rows)))


def summing_rows(numbers: NDArray[np.float64], suspects: NDArray[np.bool_]) -> list[int]:
    """Those of the suspects that hold the sums or the means of other rows. `numbers` is columns × rows.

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
        return bool(summed or ((mean | np.isnan(own)).all() and (own % 1 > 0).any()))

    return [
        row
        for at, row in enumerate(rows)
        if np.isfinite(numbers[:, row]).any()
        and any(
            covers(numbers[:, row], part) for part in (slice(at, at + 1), slice(at + 1, at + 2), slice(None))
        )
    ]


def asides_by_shape(body: Body, last_rows: list[Row]) -> dict[int, str]:
    """The lines that are unlike the data, each with what it seems to hold."""
    if not body.header or body.width < 2:
        return {}
    found = {
        row.line: HEADER
        for row in body.top
        if row.cells == body.header.cells and not row.cells[-1].isdecimal()
    }
    rows = [row for row in body.top if row.line not in found] or [body.header]
    first, *below = (Row(row.line, row.cells[:MOST_COLUMNS_JUDGED]) for row in rows)
    columns = range(min(body.width, MOST_COLUMNS_JUDGED))
    numeric = [c for c in columns if _mostly_numbers([row.cell(c) for row in below])]
    words = {cell for column in numeric if re.search(r"[^\W\d]|%", cell := first.cell(column))}
    elsewhere = {cell for row in below for cell in row.filled}
    labels = [c for c in columns if c not in numeric and all(row.cell(c) for row in below)]
    unlabelled = numeric and labels and not any(map(first.cell, labels))
    own_words = words and elsewhere.isdisjoint(first.filled)
    if (own_words or unlabelled) and not any(map(is_number, first.cells)):
        found[first.line] = UNITS
    return found | dict.fromkeys((row.line for row in _notes(last_rows, body.top)), NOTES)


def _mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(map(is_number, cells)) > sum(map(bool, cells))


def _notes(rows: list[Row], top: list[Row]) -> list[Row]:
    """The last rows, below an empty row or a total, where each holds one phrase that no other has."""

    def is_note(row: Row) -> bool:
        text = "".join(row.cells)
        phrase = len(row.filled) == 1 and re.search(r"[^\W\d]{2}.* |[^\W\d]:| .*[^\W\d]{3}", text)
        return bool(phrase) and not any(
            text in other.cells for other in (*top, *rows) if other.line != row.line
        )

    def is_apart(at: int) -> bool:
        return rows[at].is_apart_from(rows[at - 1])

    at = len(rows)
    while at > 1 and is_note(rows[at - 1]):
        at -= 1
    if at > 1 and is_apart(at - 1) and not is_labelled_total(rows[at - 1]):
        return []  # the data has empty rows of its own
    starts = (
        start for start in range(at, len(rows)) if is_apart(start) or is_labelled_total(rows[start - 1])
    )
    return next((rows[start:] for start in starts), [])


def is_labelled_total(row: Row) -> bool:
    """Whether the row holds numbers and one word, such as Total."""
    texts = [cell for cell in row.filled if not (cell.isascii() and cell.isdigit()) and not is_number(cell)]
    return len(texts) == 1 < len(row.filled) and bool(re.match(SAYS_TOTAL, folded(texts[0])))


def has_total(cell: str) -> bool:
    return bool(re.search(HAS_TOTAL, folded(cell)))


def settle_asides(draft: Draft[Any], left_out: Mapping[int, str], kept: Mapping[int, str]) -> bool:
    """Pass over some lines, and say that others, which may be no data either, were read.

    Lines that an earlier assumption names are left as they are. Says whether more are passed over now.
    """
    known = {
        line
        for assumed in draft.findings.assumptions
        if assumed.option == "skip_lines"
        for line in assumed.choices
    }
    left_out, kept = (
        {line: why for line, why in some.items() if str(line) not in known} for some in (left_out, kept)
    )
    if left_out:
        before, lines = [line for line in draft.plan.skip_lines if line != "none"], sorted(left_out)
        text = f"{_were(lines)} left out as {_kinds(left_out)}. If that is data, set skip_lines to none."
        draft.assume("skip_lines", sorted([*before, *lines]), [*lines, "none"], text, before or ["none"])
    if kept:
        before, lines = [line for line in draft.plan.skip_lines if line != "none"], sorted(kept)
        text = f"{_were(lines)} read as data. If that is {_kinds(kept)}, set skip_lines."
        draft.assume("skip_lines", before or ["none"], [*lines, "none"], text, sorted([*before, *lines]))
    return bool(left_out)


def _were(lines: Collection[int]) -> str:
    named = ", ".join(map(str, list(lines)[:_MOST_LINES_NAMED])) + ", …" * (len(lines) > _MOST_LINES_NAMED)
    return f"Line {named} was" if len(lines) == 1 else f"Lines {named} were"


def _kinds(lines: Mapping[int, str]) -> str:
    return " and ".join(dict.fromkeys(lines.values()))
