"""Cells as numbers: exact integers where all are whole, with a decimal point or a decimal comma."""

import re
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import quoted
from tallytree.io.tables.table import characters_of, offsets_of
from tallytree.options import DecimalMark

# Refuses the cell at a position, for a cause, perhaps naming the option `decimal`.
Refusal = Callable[[int, str, bool], NoReturn]

_GROUP = "[ '’\u00a0\u202f{}]"
_FORM = r"[-+−]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)(?:{mark}[0-9]*)?|{mark}[0-9]+)"
_FORMS = {
    name: rf"^(?:{_FORM.format(group=_GROUP.format(other), mark=re.escape(mark))}(?:[eE][-+]?[0-9]+)?"
    r"|[-+]?(?i:inf|infinity))$"
    for name, mark, other in [("point", ".", ","), ("comma", ",", ".")]
}
NUMBER = "|".join(_FORMS.values())
_NUMBER = re.compile(NUMBER)
# Hours, minutes and seconds, as a workbook's times and durations are given, or only two of those.
DURATION = r"-?[0-9]{1,9}(?::[0-5][0-9]){1,2}(?:\.[0-9]+)?"
_EITHER_MARK = "may have a decimal mark or a thousands separator"
# Whole numbers, perhaps with a point before the thousands.
_GROUPED = r"^[-+]?(?:[0-9]+|[1-9][0-9]{0,2}\.[0-9]{3})$"
_LONGEST_ID = 18  # digits that always fit int64


def is_number(text: str) -> bool:
    return bool(_NUMBER.match(text))


def may_be_grouped(sample: list[str], delimiter: str | None) -> bool:
    """Whether `refuse_grouped` must see the column that starts with these cells."""
    return delimiter in ("\t", ";") and all(re.match(_GROUPED, cell) for cell in sample)


def refuse_grouped(cells: pa.ChunkedArray, refuse: Refusal) -> None:
    """Refuse 1.200 beside 950: a program writes the shortest decimals or a fixed number, and not both."""
    if _matching(cells, r"^[-+]?[0-9]{1,3}$").any() and _matching(cells, _GROUPED).all():
        refuse_first(refuse, cells, _matching(cells, r"\...0$"), _EITHER_MARK, True)


def refuse_first(
    refuse: Refusal, cells: pa.ChunkedArray, faulty: NDArray[np.bool_], cause: str, about_mark: bool = False
) -> None:
    if faulty.any():
        row = int(faulty.argmax())
        refuse(row, f"{quoted(cells[row].as_py())} {cause}", about_mark)


def _matching(cells: pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def plain_ids(cells: pa.StringArray) -> NDArray[Any] | None:
    """The cells as integers, if printing those gives the cells back: 7, but not 007 or +7."""
    offsets, characters = offsets_of(cells), characters_of(cells)
    lengths, own = np.diff(offsets), characters[offsets[0] : offsets[-1]]
    if lengths.min() == 0 or lengths.max() > _LONGEST_ID or own.min() < ord("0") or own.max() > ord("9"):
        return None
    if ((characters.take(offsets[:-1]) == ord("0")) & (lengths > 1)).any():
        return None
    return np.asarray(cells.cast(pa.int32() if lengths.max() < 10 else pa.int64()))


def plain_numbers(cells: pa.StringArray, points: bool) -> NDArray[Any] | None:
    """The cells as numbers, if all are integers or, with `points`, written as programs write them."""
    offsets = offsets_of(cells)
    own = characters_of(cells)[offsets[0] : offsets[-1]]
    whole = ((own - np.uint8(ord("0")) < 10) | (own == ord("-")) | (own == ord("+"))).all()
    if not (whole or points) or (own == ord(",")).any():
        return None
    try:
        numbers = np.asarray(cells.cast(pa.int64() if whole else pa.float64()))
    except pa.ArrowInvalid:
        return None
    return None if np.isnan(numbers).any() else numbers


def durations(cells: pa.ChunkedArray, refuse: Refusal) -> NDArray[Any] | None:
    """The cells in the unit of their last part, if most are durations: 1:30 is 90, whatever that counts."""
    if not (timed := _matching(cells, f"^{DURATION}$")).any():
        return None
    others = ~timed & ~_matching(cells, "^0$")
    if timed.sum() <= others.sum():
        return None
    first, colons = int(timed.argmax()), np.asarray(pc.count_substring(cells, ":"))
    unlike = others | (timed & (colons != colons[first]))
    refuse_first(refuse, cells, unlike, f"is not a duration like {quoted(cells[first].as_py())}")
    parts = pc.split_pattern(pc.utf8_ltrim(cells.filter(timed), "-"), ":")
    sizes = np.asarray(pc.list_flatten(parts).cast(pa.float64())).reshape(len(parts), -1)
    numbers = np.zeros(len(cells))
    numbers[timed] = (sizes * (3600, 60, 1)[-sizes.shape[1] :]).sum(axis=1)
    numbers[_matching(cells, "^-")] *= -1
    return numbers if _matching(cells, r"\.").any() else numbers.astype(np.int64)


def written_numbers(
    cells: pa.ChunkedArray, decimal: DecimalMark | None, delimiter: str | None, refuse: Refusal
) -> tuple[NDArray[Any], int]:
    """The cells as numbers, however people write them, and how many had a decimal comma."""

    fits = {name: _matching(cells, form) for name, form in _FORMS.items()}
    refuse_first(refuse, cells, ~(fits["point"] | fits["comma"]), "is not a number")
    if decimal is None:
        if fits["point"].all() and fits["comma"].all():
            # Only where semicolons stand in for commas does a point separate thousands.
            points = _matching(cells, r"\.")
            doubtful = _matching(cells, ",") | (points & (delimiter == ";" and not points.all()))
            refuse_first(refuse, cells, doubtful, _EITHER_MARK, True)
        decimal = "comma" if fits["comma"].sum() > fits["point"].sum() else "point"
    refuse_first(refuse, cells, ~fits[decimal], f"is not a number with a decimal {decimal}", True)
    cells = pc.replace_substring_regex(cells, r"^\+|" + _GROUP.format("," if decimal == "point" else "."), "")
    commas = int(_matching(cells, ",").sum())
    cells = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
    if not _matching(cells, r"^-?[0-9]+$").all():
        return np.asarray(cells.cast(pa.float64())), commas
    for row in np.flatnonzero(_matching(cells, "[0-9]{19}")).tolist():
        if len(text := cells[row].as_py()) > 100 or not -(2**63) <= int(text) < 2**63:
            refuse(row, f"{quoted(text)} does not fit a 64-bit integer", False)
    return np.asarray(cells.cast(pa.int64())), commas
