"""What an xls workbook takes once it is loaded, found before calamine loads it.

The file is not packed, but a far cell spans a grid, and each cell gets its own copy of a shared text. The
records and their fields are those of Microsoft's [MS-XLS].
"""

import io
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from tallytree.errors import InputError
from tallytree.io.tables.workbook_size import BYTES_PER_CELL, DAMAGED
from tallytree.limits import check_limit

_BOF, _EOF, _SHEET, _SHARED_TEXTS, _CONTINUE = 0x809, 0x0A, 0x85, 0xFC, 0x3C
_SHARED_CELL, _RUN_OF_NUMBERS = 0xFD, 0xBD
_CELLS = {_SHARED_CELL, _RUN_OF_NUMBERS, 0x06, 0xD6, 0x203, 0x204, 0x205, 0x27E}
_WIDE, _PHONETIC, _RICH = 1, 4, 8  # a text's flags
_FAT_SECTORS_IN_HEADER = 109
_BYTES_PER_FAT_SECTOR = 128 * 64  # the fewest that one can map: 128 of the small sectors


def checked_xls(data: memoryview) -> io.BytesIO:
    check_limit("max_parsed_bytes", len(data), "bytes in a workbook")
    try:
        _check_cells(_workbook_stream(data))
    except InputError:
        raise
    except (OSError, TypeError, ValueError, LookupError, OverflowError, RecursionError, struct.error):
        raise InputError(DAMAGED) from None
    return io.BytesIO(data)


def _workbook_stream(data: memoryview) -> bytes:
    """olefile follows a chain of sectors for as long as the file says, so those sizes are checked first."""
    import olefile

    sector_bits, fat_sectors, mini_fat_sectors = struct.unpack_from("<30xH12xI16xI", data)
    most_sectors = _FAT_SECTORS_IN_HEADER + len(data) // _BYTES_PER_FAT_SECTOR
    if sector_bits not in (9, 12) or max(fat_sectors, mini_fat_sectors) > most_sectors:
        raise ValueError("the header does not fit the file")
    streams = olefile.OleFileIO(io.BytesIO(data))
    name = "Workbook" if streams.exists("Workbook") else "Book"
    if max(streams.root.size, streams.get_size(name)) > len(data):
        raise ValueError("a stream is longer than the file")
    return bytes(streams.openstream(name).read())


def _check_cells(stream: bytes) -> None:
    opening = list(_records(stream, 0))
    lengths, size = list(_shared_lengths(opening)), 0
    for sheet in (body for kind, body in opening if kind == _SHEET):
        rows = columns = 0
        for kind, body in _records(stream, int.from_bytes(sheet[:4], "little")):
            size += 4 + len(body)  # several sheets can name the same records
            if kind in _CELLS:
                row, column = struct.unpack_from("<HH", body)
                width = len(body) // 6 - 1 if kind == _RUN_OF_NUMBERS else 1
                rows, columns = max(rows, row + 1), max(columns, column + width)
            if kind == _SHARED_CELL and (text := int.from_bytes(body[6:10], "little")) < len(lengths):
                size += lengths[text]
        size += rows * columns * BYTES_PER_CELL
        check_limit("max_parsed_bytes", size, "bytes of cells, empty ones included,")


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """The kind and the body of each record of the part that starts here. A chart is a part within a sheet."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        depth += (kind == _BOF) - (kind == _EOF)
        if kind == _EOF and depth <= 0:
            return
        yield kind, stream[at + 4 : (at := at + 4 + size)]


def _shared_lengths(records: list[tuple[int, bytes]]) -> Iterator[int]:
    """The characters in each shared text. Where those run on into the next record, it starts with flags."""
    pieces: list[bytes] = []
    is_open = False
    for kind, body in records:
        if kind == _SHARED_TEXTS:
            pieces = [body[8:]]
        elif is_open and kind == _CONTINUE:
            pieces.append(body)
        is_open = kind == _SHARED_TEXTS or (is_open and kind == _CONTINUE)
    texts, ends = io.BytesIO(b"".join(pieces)), list(accumulate(map(len, pieces)))
    while len(head := texts.read(3)) == 3:
        length, flags = struct.unpack("<HB", head)
        yield length
        after = 4 * int.from_bytes(texts.read(2 * bool(flags & _RICH)), "little")
        after += int.from_bytes(texts.read(4 * bool(flags & _PHONETIC)), "little")
        end = ends[bisect_left(ends, texts.tell())]
        while length > (room := (end - texts.tell()) >> (flags & _WIDE)):
            length -= room
            texts.seek(end)
            flags, end = texts.read(1)[0], ends[bisect_right(ends, end)]
        texts.seek((length << (flags & _WIDE)) + after, io.SEEK_CUR)
