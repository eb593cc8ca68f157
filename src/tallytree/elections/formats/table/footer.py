"""What people write below the ballots: totals, which are refused, and notes, which are left out."""

import re

import numpy as np

from tallytree.elections.formats.table import vocabulary
from tallytree.elections.formats.table.cells import Cells
from tallytree.errors import InputError
from tallytree.io.body import folded
from tallytree.io.table import Row

_TOTALS = re.compile(
    r"((grand |sub ?-?)?totals?|sum|average|mean|summe|gesamt)( (rank|score|points|votes))?:?"
)
_FEWEST_SUMMED = 3  # rows


def drop_footer(cells: Cells) -> None:
    first = cells.num_rows - len(cells.last_rows)
    for at, row in enumerate(cells.last_rows, first):
        words = [cell for cell in row.filled if not vocabulary.is_rank(cell)]
        labelled = len(words) == 1 < len(row.filled) and bool(_TOTALS.fullmatch(folded(words[0])))
        if labelled and at < cells.num_rows - 1:  # further up, the word may be a candidate
            labelled = not any(words[0] in other.cells for other in cells.body.top if other != row)
        if labelled or _sums_the_rows_above(cells, at, row):
            raise InputError("this row holds totals, not a ballot; remove it", row.line)
    if notes := _notes(cells):
        cells.keep(np.arange(cells.num_rows) < cells.num_rows - len(notes))
        cells.short_rows = max(cells.short_rows - len(notes), 0)
        cells.findings.repairs["rows below the table left out"] = len(notes)
        cells.findings.warnings.append(
            f"the rows from line {notes[0].line} were left out as notes; "
            "if they are ballots, remove the empty row above them"
        )


def _sums_the_rows_above(cells: Cells, at: int, row: Row) -> bool:
    own = cells.sizes[cells.codes[:, at]]
    large = np.flatnonzero(own > len(cells.codes))
    if at < _FEWEST_SUMMED or len(large) < (1 if len(row.filled) == 1 else 2):
        return False
    # The first few columns settle it, so that large tables are not summed whole.
    large = large[:3]
    return bool(np.allclose(np.nansum(cells.sizes[cells.codes[large, :at]], axis=1), own[large]))


def _notes(cells: Cells) -> list[Row]:
    """The last rows, where they stand below an empty row and each holds one phrase that no other has."""
    rows, at = cells.last_rows, len(cells.last_rows)
    if not cells.body.header or cells.body.width < 2:
        return []

    def is_note(at: int) -> bool:
        text, code = "".join(rows[at].cells), cells.codes[:, at - len(rows)].max()
        phrase = len(rows[at].filled) == 1 and " " in text and not vocabulary.is_time_or_address(text)
        return phrase and (not code or np.count_nonzero(cells.codes == code) == 1)

    def is_apart(at: int) -> bool:
        return rows[at].line > rows[at - 1].line + 1 + "".join(rows[at - 1].cells).count("\n")

    while at > 1 and is_note(at - 1):
        at -= 1
    if at > 1 and is_apart(at - 1):  # the ballots themselves have empty rows between them
        return []
    return next((rows[start:] for start in range(at, len(rows)) if is_apart(start)), [])
