"""What an xlsx or ods workbook takes once it is loaded, found before calamine loads it.

A few bytes can stand for very many: zip packs them, a far cell spans a grid, an ods row says how often it
repeats, and xlsx cells share one long text.
"""

import io
import re
import zipfile

import pyarrow as pa

from tallytree.io.tables.formulas import has_placeholders, with_unsaved_marked
from tallytree.limits import check_limit

BYTES_PER_CELL = 32
DAMAGED = "the file is damaged, has a password or is no workbook"
_BOOK = "xl/workbook.xml"
_FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,7})([0-9]{1,10})["'][^<>]*(?<!/)>""")
_SHARED_CELL = re.compile(rb"""\bt=["']s["'][^<>]*+>\s*+<(?:\w+:)?v>([0-9]{1,10})<""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b")
_ODS_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated\s*=\s*["']([0-9]{1,18})""")


def unpacked_workbook(data: memoryview) -> io.BytesIO:
    """The same archive without compression, so that no part can be larger than was checked."""
    stored = io.BytesIO()
    with zipfile.ZipFile(pa.BufferReader(data)) as archive, zipfile.ZipFile(stored, "w") as copy:
        declared = sum(entry.file_size for entry in archive.infolist())
        check_limit("max_parsed_bytes", declared, "bytes in an unpacked workbook")
        placeholders = _BOOK in archive.namelist() and has_placeholders(_part(archive, _BOOK))
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, with_unsaved_marked(name, _part(archive, name), placeholders))
    with zipfile.ZipFile(stored) as copy:
        names = copy.namelist()
        shared = b"".join(copy.read(name) for name in names if name.lower().endswith("sharedstrings.xml"))
        lengths = list(map(len, _SHARED_TEXT.split(shared)[1:]))
        size = sum(_xlsx_bytes(copy.read(name), lengths) for name in names if "sheets/" in name)
        size += _ods_bytes(copy.read("content.xml")) if "content.xml" in names else 0
    check_limit("max_parsed_bytes", size, "bytes of cells, empty ones included,")
    stored.seek(0)
    return stored


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than its declared size is unpacked."""
    with archive.open(name) as packed:
        return packed.read(archive.getinfo(name).file_size)


def _xlsx_bytes(xml: bytes, shared_lengths: list[int]) -> int:
    rows, letters = 0, set()
    for cell in _FILLED_CELL.finditer(xml):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    last = max(letters, key=lambda name: (len(name), name), default=b"")
    columns = sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(last[::-1]))
    texts = (int(cell[1]) for cell in _SHARED_CELL.finditer(xml))
    text_bytes = sum(shared_lengths[text] for text in texts if text < len(shared_lengths))
    return int(rows * columns * BYTES_PER_CELL + text_bytes)


def _ods_bytes(xml: bytes) -> int:
    size = 0
    for sheet in re.split(rb"<table:table[\s>]", xml):
        row = rows = columns = 0
        for markup in re.split(rb"<table:table-row(?=[\s/>])", sheet)[1:]:
            opening, *cells = _ODS_CELL.split(markup)
            row += (height := _repeats(opening))
            column = 0
            for cell in cells:
                column += (width := _repeats(cell))
                if b"value" in cell:
                    rows, columns = row, max(columns, column)
                    size += len(cell) * (height * width - 1)
        size += rows * columns * BYTES_PER_CELL
    return size


def _repeats(markup: bytes) -> int:
    found = _ODS_REPEATS.search(markup)
    return max(int(found[1]), 1) if found else 1
