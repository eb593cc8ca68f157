"""A file to be read: its bytes, unpacked, and its text."""

import codecs
import gzip
import hashlib
import io
import lzma
import mmap
import os
import re
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
import pyarrow as pa

from tallytree.cores import in_order
from tallytree.errors import InputError, listed, quoted
from tallytree.io.frames import feather_of
from tallytree.io.reading import Findings
from tallytree.limits import MIB, check_limit
from tallytree.options import FileOptions

File = str | os.PathLike[str] | IO[bytes]

HEAD_BYTES = MIB
_SCANNED_BYTES = 8 * MIB
_GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError, ValueError)
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_FOLDER_OR_HIDDEN = re.compile(r"/$|(^|/)\.[^/]*$")  # macOS adds hidden files to an archive
_BARE_CARRIAGE_RETURN = re.compile(rb"\r[^\n]")


class Source:
    """The content is mapped, not loaded, so a large file costs no memory of its own."""

    def __init__(self, file: File | Any, options: FileOptions) -> None:
        """`file` may also be a data frame, which stands for a Feather file that holds it."""
        self.findings, self._encoding = _findings(options), options.encoding
        self.tables: dict[str | None, Any] = {}  # that were costly to open, by sheet or layer
        name = options.filename or (os.fspath(file) if isinstance(file, str | os.PathLike) else "")
        self.name = PurePath(name).name or None
        self.path = Path(file) if isinstance(file, str | os.PathLike) else None
        self.is_frame = not (isinstance(file, str | os.PathLike) or callable(getattr(file, "read", None)))
        self.data = self.packed = feather_of(file) if self.is_frame else _mapped(file)
        if (
            self.starts_with(ZIP_MAGIC)
            and not shapefiles_in(self.data)
            and (member := _only_member(self.data))
        ):
            name, self.data = member
        if self.starts_with(_GZIP_MAGIC):
            self.data = _unpacked(self.data)
        self.suffix = PurePath(name.lower().removesuffix(".gz")).suffix

    def for_trial(self, options: FileOptions, anonymous: bool) -> "Source":
        """The same file, to be read afresh with other options."""
        source = copy(self)
        source.findings = _findings(options)
        source.findings.trial, source.findings.anonymous = True, anonymous
        return source

    @cached_property
    def utf8(self) -> memoryview:
        """The text as valid UTF-8, without a byte order mark. Lines end in LF or CRLF."""
        encoding = self.findings.encoding = self._encoding or self.encoding_of(self.data)
        self.findings.plan["encoding"] = encoding
        if encoding == "utf-8" and not _BARE_CARRIAGE_RETURN.search(self.data[:HEAD_BYTES]):
            if not self._is_ascii():
                for _ in self._decoded(encoding):
                    pass
            text = self.data
        else:
            pieces = (piece.encode(errors="replace") for piece in _with_lf(self._decoded(encoding)))
            text = _spooled(pieces, "max_unpacked_bytes")
        return text[3:] if bytes(text[:3]) == codecs.BOM_UTF8 else text

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise a format by. Its last line may be cut short."""
        return decoded(self.utf8[:HEAD_BYTES], "ignore")

    def head_lines(self) -> Iterator[str]:
        """The lines of `head` that are not blank, stripped."""
        return filter(None, (line[0].strip() for line in re.finditer(".+", self.head)))

    def text(self) -> str:
        """The whole text with LF line ends, for formats that are parsed in memory."""
        check_limit("max_parsed_bytes", len(self.utf8), "bytes in this format")
        return decoded(self.utf8)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, stripped, with its number."""
        return stripped_lines(self.text(), 1)

    def starts_with(self, *magics: bytes) -> bool:
        return any(bytes(self.data[: len(magic)]) == magic for magic in magics)

    def release(self, start: int, stop: int) -> None:
        """Let the system take back these pages of the text. They are read again if needed."""
        _release(self.utf8, start, stop)

    def _is_ascii(self) -> bool:
        """Much quicker to learn, on all cores, than whether the text is UTF-8."""

        def is_ascii(start: int) -> bool:
            highest = np.frombuffer(self.data[start : start + _SCANNED_BYTES], np.uint8).max()
            _release(self.data, start, min(start + _SCANNED_BYTES, len(self.data)))
            return bool(highest < 128)

        return all(in_order(is_ascii, range(0, len(self.data), _SCANNED_BYTES)))

    def encoding_of(self, text: memoryview) -> str:
        """That of the file's text, or of some part of it."""
        if _starts_as_utf8(text):
            return "utf-8"
        if not (names := _encodings_of(text)):
            cause = "the file is not text, or its encoding is unknown; save it as CSV, or set encoding"
            raise InputError(cause, option="encoding", choices=["utf-8"])
        choices = [name.lower() for name in names]
        if not choices[0].startswith("utf-"):
            self.findings.assume("encoding", choices[0], choices, f"The text is in {names[0]}.")
        return choices[0]

    def _decoded(self, encoding: str) -> Iterator[str]:
        try:
            "".encode(encoding)  # refuses codecs that are not for text
            decoder = codecs.getincrementaldecoder(encoding)()
        except (LookupError, ValueError):
            raise InputError(f"there is no encoding {quoted(encoding)}", option="encoding") from None
        for start in range(0, len(self.data), MIB):
            _release(self.data, start - MIB, start)
            try:
                yield decoder.decode(self.data[start : start + MIB], start + MIB >= len(self.data))
            except UnicodeError as failure:
                raise InputError(
                    f"the text is not valid {encoding}; set encoding to the one that it was saved in",
                    line=line_at(self.data, start + getattr(failure, "start", 0)),
                    option="encoding",
                    choices=[name.lower() for name in _encodings_of(self.data[start:])],
                ) from None


def _findings(options: FileOptions) -> Findings:
    given = options.model_dump(exclude_defaults=True, exclude={"strict", "filename"})
    return Findings(given=frozenset(given), plan=given)


def _starts_as_utf8(data: memoryview) -> bool:
    try:
        # UTF-16 can be valid UTF-8 too, with a zero byte beside each Latin letter.
        return "\0" not in codecs.utf_8_decode(data[:HEAD_BYTES], "strict", len(data) <= HEAD_BYTES)[0]
    except UnicodeError:
        return False


def _encodings_of(data: memoryview) -> list[str]:
    """Those that the start of the bytes may be in, likeliest first. Bytes that are not text have none."""
    import chardet

    head = bytes(data[: HEAD_BYTES + 1])  # the byte past the end shows that the last character may be cut
    # Plain lines fit every code page, and would drown the few that tell.
    telling = b"".join(line for line in head.splitlines(keepends=True) if not line.isascii())
    found = chardet.detect_all(
        head if b"\0" in head or len(head) > HEAD_BYTES else telling,
        max_bytes=HEAD_BYTES,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        ignore_threshold=True,
    )
    names = (each["encoding"] for each in found)
    return ["utf-8" if name in ("ascii", "UTF-8-SIG") else name for name in names if name]


def decoded(text: memoryview | bytes, errors: str = "strict") -> str:
    """UTF-8 as a string with LF line ends."""
    return "".join(_with_lf([str(text, "utf-8", errors)]))


def _with_lf(pieces: Iterable[str]) -> Iterator[str]:
    """CRLF and a bare CR become LF, even where a piece ends between the two."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(newlines.decode, pieces)
    if last := newlines.decode("", final=True):
        yield last


def line_at(text: memoryview, place: int) -> int:
    pieces = (text[start : min(start + MIB, place)] for start in range(0, place, MIB))
    return 1 + sum(bytes(piece).count(b"\n") for piece in pieces)


def check_declared(declared: int, found: int, what: str, line: int | None) -> None:
    """Refuse a file that does not hold as many of something as its header says."""
    if found != declared:
        advice = "it may be cut short" if found < declared else "correct the header"
        cause = f"the header declares {declared:,} {what}, and the file holds {found:,}; {advice}"
        raise InputError(cause, line)


def stripped_lines(text: str, first: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(io.StringIO(text), first):
        if stripped := line.strip():
            yield number, stripped


def sha256_of_mapped(data: memoryview) -> str:
    digest = hashlib.sha256()
    for start in range(0, len(data), _SCANNED_BYTES):
        _release(data, start - _SCANNED_BYTES, start)
        digest.update(data[start : start + _SCANNED_BYTES])
    return digest.hexdigest()


def _release(data: memoryview, start: int, stop: int) -> None:
    start = max(start, 0) // mmap.PAGESIZE * mmap.PAGESIZE
    if isinstance(data.obj, mmap.mmap) and stop >= MIB and hasattr(mmap, "MADV_DONTNEED"):
        data.obj.madvise(mmap.MADV_DONTNEED, start, stop - start)


def _mapped(file: File) -> memoryview:
    if isinstance(file, io.TextIOBase):
        raise InputError('the file is open as text; open it with mode "rb"')
    if not isinstance(file, str | os.PathLike):
        return _spooled(iter(partial(file.read, MIB), b""), "max_upload_bytes")
    try:
        with Path(file).open("rb") as opened:
            status = os.fstat(opened.fileno())
            if not stat.S_ISREG(status.st_mode):
                return _mapped(opened)
            check_limit("max_upload_bytes", status.st_size, "bytes")
            return _map(opened)
    except OSError as failure:
        raise InputError(f"cannot read {quoted(file)}: {failure.strerror}") from None


def _only_member(data: memoryview) -> tuple[str, memoryview] | None:
    """The name and the content of the one file in a zip archive, or None where the archive is a workbook."""
    try:
        with zipfile.ZipFile(pa.BufferReader(data)) as archive:
            if not _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                return None
            files = [entry for entry in archive.infolist() if not _FOLDER_OR_HIDDEN.search(entry.filename)]
            if len(files) != 1:
                names = listed(entry.filename for entry in files) or "none"
                raise InputError(f"a zip archive must hold one file, and this holds {names}; unzip it")
            check_limit("max_unpacked_bytes", files[0].file_size, "bytes")
            with archive.open(files[0]) as packed:
                return files[0].filename, _spooled(iter(partial(packed.read, MIB), b""), "max_unpacked_bytes")
    except InputError:
        raise
    except ZIP_ERRORS:
        raise damaged_zip() from None


def damaged_zip() -> InputError:
    return InputError("the zip archive or workbook is damaged, is cut short or has a password")


def shapefiles_in(data: memoryview) -> list[str]:
    """The names of the .shp files, if this is a zip archive."""
    if data[: len(ZIP_MAGIC)] == ZIP_MAGIC:
        with suppress(*ZIP_ERRORS), zipfile.ZipFile(pa.BufferReader(data)) as archive:
            shown = (name for name in archive.namelist() if not _FOLDER_OR_HIDDEN.search(name))
            return [name for name in shown if name.lower().endswith(".shp")]
    return []


def _unpacked(data: memoryview) -> memoryview:
    try:
        with gzip.open(pa.BufferReader(data)) as packed:
            return _spooled(iter(partial(packed.read, MIB), b""), "max_unpacked_bytes")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short") from None


def _spooled(pieces: Iterable[bytes], limit: str) -> memoryview:
    with tempfile.TemporaryFile() as spool:
        for piece in pieces:
            check_limit(limit, spool.tell() + len(piece), "bytes")
            spool.write(piece)
        spool.flush()
        return _map(spool)


def _map(file: IO[bytes]) -> memoryview:
    if os.fstat(file.fileno()).st_size == 0:
        raise InputError("the file is empty")
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
