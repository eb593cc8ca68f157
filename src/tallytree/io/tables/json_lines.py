"""JSON Lines as a table: each line is an object, and each key is a column."""

import json
import re
from typing import Any

import pyarrow as pa

from tallytree.errors import InputError
from tallytree.io.json_document import check_nesting, described, parsed
from tallytree.io.tables.arrow_files import LoadedRecords
from tallytree.io.tables.table import BYTES_PER_PARSED_CELL
from tallytree.limits import check_memory

_TWO_OBJECTS = re.compile(r'\s*+\{ *+"[^"\n]*+" *+:.*\}[ \t]*+\n\s*+\{')


def is_json_lines(head: str) -> bool:
    return bool(_TWO_OBJECTS.match(head))


def objects_in(text: str) -> list[dict[str, Any]]:
    """One for each line. That of a blank line is empty."""
    check_nesting(text)
    objects = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        try:
            objects.append(value := parsed(line) if line.strip() else {})
        except InputError as refusal:
            raise InputError(refusal.cause, number) from None
        if not isinstance(value, dict):
            raise InputError(f"each line must be a JSON object, and this is {described(value)}", number)
    return objects


class JsonLines(LoadedRecords):
    """It is parsed in memory. The keys stand on no line of their own, so they count as line 0."""

    _kind = "JSON Lines"
    _first_line = 1

    def __init__(self, text: str) -> None:
        rows = objects_in(text)
        if not all(rows):
            raise InputError("this line is empty, which JSON Lines does not allow", rows.index({}) + 1)
        names = list(dict.fromkeys(key for row in rows for key in row))
        check_memory(len(rows) * len(names) * BYTES_PER_PARSED_CELL, "lines with so many keys")
        super().__init__(pa.table([_column([row.get(key) for row in rows]) for key in names], names))


def _column(values: list[Any]) -> pa.Array:
    """Values of several types become text."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, UnicodeError):
        texts = (value if isinstance(value, str | None) else json.dumps(value) for value in values)
        return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())
