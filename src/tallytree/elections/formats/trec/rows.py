"""The lines of TREC runs as columns, parsed on all cores."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.io.pieces import Piece, end_of_line, map_pieces
from tallytree.io.source import Source
from tallytree.io.tables.table import strings_of
from tallytree.kernels.contests.run_marks import Rows
from tallytree.kernels.runs import joined
from tallytree.kernels.text.run_lines import DOCUMENT, NUM_FIELDS, QUERY, RANK, RUN, SCORE, Fields, fields_of
from tallytree.kernels.threads import in_parallel
from tallytree.limits import check_limit, check_memory

_HEADER = re.compile(rb"(?:\S+[ \t]+){3}rank[ \t]+(?:score|sim)[ \t]+\S+\s*", re.IGNORECASE)
_BYTES_PER_ROW = 64  # beside its document's name, from here to the end of the count


class Stretches(NamedTuple):
    """Adjacent lines with one query and one run. Both are numbered by their first appearance."""

    first_rows: NDArray[np.int64]
    first_lines: NDArray[np.int64]
    queries: NDArray[np.int32]
    runs: NDArray[np.int32]
    questions: list[str]

    def line_of(self, row: int) -> int:
        stretch = np.searchsorted(self.first_rows, row, "right") - 1
        return int(self.first_lines[stretch] + row - self.first_rows[stretch])


def rows_of(source: Source) -> tuple[Rows, Stretches]:
    start = end_of_line(source.utf8, 0)
    if has_header := bool(_HEADER.fullmatch(source.utf8[:start])):
        source.findings.notes.append("line 1 names the columns")
    columns: dict[str, list[Any]] = defaultdict(list)
    num_rows = num_bytes = 0
    for part, comments in map_pieces(_parsed, source, start * has_header, 1 + has_header):
        part["first_rows"] += num_rows
        num_rows, num_bytes = num_rows + len(part["scores"]), num_bytes + len(part["names"])
        check_memory(num_bytes + _BYTES_PER_ROW * num_rows, "these runs")
        source.findings.repairs["comment lines passed over"] += comments
        for name, column in part.items():
            columns[name].append(column)
    if num_rows == 0:
        raise InputError("there are no ballots")
    ends, bases = columns["ends"], np.cumsum([0, *map(len, columns["names"])])

    def shift(first: int, last: int) -> None:
        for piece in range(first, last):
            ends[piece] += bases[piece]

    in_parallel(shift, len(ends), num_rows // len(ends))
    ends.insert(0, np.zeros(1, np.int64))
    rows = Rows._make(
        joined(columns[name], columns[name][0].dtype) for name in ("ends", "names", "ranks", "scores")
    )
    queries, runs = (pa.concat_arrays(columns[name]).dictionary_encode() for name in ("queries", "runs"))
    firsts, lines = (np.concatenate(columns[name]) for name in ("first_rows", "first_lines"))
    codes = queries.indices.to_numpy(), runs.indices.to_numpy()
    return rows, Stretches(firsts, lines, *codes, queries.dictionary.to_pylist())


def _parsed(piece: Piece) -> tuple[dict[str, Any], int]:
    """The piece's part of each column, and how many comments it has."""
    fields = fields_of(piece.characters, piece.num_lines)
    ranks, scores = (_numbers(fields, field, piece.line) for field in (RANK, SCORE))
    if fields.bad_line >= 0:
        cause = "a line of a TREC run has six fields, `query Q0 document rank score run`, and this has "
        glued = "; a file that was joined here may lack its last line end" * (
            fields.bad_fields == 2 * NUM_FIELDS - 1
        )
        raise InputError(f"{cause}{fields.bad_fields:,}{glued}", piece.line + fields.bad_line)
    ends = fields.offsets[DOCUMENT, : fields.num_rows + 1]
    check_limit("max_name_length", int(np.diff(ends).max(initial=0)), "bytes in a document's name")
    part = {
        "ends": ends[1:].copy(),
        "names": fields.characters[DOCUMENT, : ends[-1]].copy(),
        "ranks": ranks.astype(np.float32),
        "scores": scores,
        "first_rows": fields.first_rows,
        "first_lines": fields.first_lines + piece.line,
        "queries": pa.concat_arrays([_texts(fields, QUERY, len(fields.first_rows))]),
        "runs": pa.concat_arrays([_texts(fields, RUN, len(fields.first_rows))]),
    }
    return part, fields.num_comments


def _texts(fields: Fields, field: int, count: int) -> pa.LargeStringArray:
    return strings_of(fields.offsets[field, : count + 1], fields.characters[field])


def _numbers(fields: Fields, field: int, line: int) -> NDArray[np.float64]:
    texts = _texts(fields, field, fields.num_rows)
    try:
        numbers = np.asarray(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        numbers = np.array(list(map(_number, texts.to_pylist())))
    for row in np.flatnonzero(np.isnan(numbers))[:1]:
        stretch = np.searchsorted(fields.first_rows, row, "right") - 1
        query = _texts(fields, QUERY, stretch + 1)[stretch].as_py()
        which = "rank, which is the fourth" if field == RANK else "score, which is the fifth"
        cause = f"in the question {quoted(query)}, the {which} field, is not a number"
        raise InputError(cause, int(line + fields.first_lines[stretch] + row - fields.first_rows[stretch]))
    return numbers


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
