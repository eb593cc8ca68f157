"""Shapefiles: each in a zip archive is a layer, and one that is given by its path has its parts beside it."""

import struct
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from shutil import copyfileobj
from typing import IO, Any, NamedTuple

import pyarrow as pa

from tallytree.errors import InputError
from tallytree.graphs.formats.maps.gdal import damaged, not_one, private_copy, read_layer
from tallytree.graphs.formats.maps.layer import Layer, Layers, check_room
from tallytree.graphs.formats.maps.system import check_self_contained
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.foreign import SHAPEFILE
from tallytree.io.reading import Findings
from tallytree.io.sidecars import SHAPEFILE_PARTS, shapefile_parts
from tallytree.io.source import HEAD_BYTES, ZIP_ERRORS, Source, damaged_zip, shapefiles_in
from tallytree.limits import MIB, check_limit
from tallytree.words import counted

_HEADER = 100
_LANGUAGE = 29  # the byte of a .dbf that may name its code page
_LONGEST_NOTE = MIB  # a .prj or a .cpg


class _Part(NamedTuple):
    size: int
    open: Callable[[], IO[Any]]

    def start(self, length: int) -> bytes:
        with self.open() as file:
            return bytes(file.read(length))


@contextmanager
def open_shapefile(source: Source, options: GraphOptions) -> Iterator[Layers]:
    if names := shapefiles_in(source.data):
        archive = zipfile.ZipFile(pa.BufferReader(source.data))
        entries = {entry.filename.lower(): entry for entry in archive.infolist()}
        short = {PureWindowsPath(name).stem: name for name in names}  # PowerShell writes \ for /
        found = {
            layer: {
                part: _Part(entry.file_size, partial(archive.open, entry))
                for part in SHAPEFILE_PARTS
                if (entry := entries.get(name[:-4].lower() + part))
            }
            for layer, name in (short if len(short) == len(names) else {n[:-4]: n for n in names}).items()
        }
    elif not source.starts_with(SHAPEFILE):
        raise not_one(".shp")
    elif source.path and (beside := shapefile_parts(source.path)):
        parts = {
            part: _Part(path.stat().st_size, partial(Path.open, path, "rb")) for part, path in beside.items()
        }
        found = {source.path.stem: parts}
    else:
        found = {"": {}}
    yield {layer: partial(_layer, parts, source, options) for layer, parts in found.items()}


def _layer(parts: Mapping[str, _Part], source: Source, options: GraphOptions) -> Layer:
    if ".shx" not in parts:
        cause = "a Shapefile is several files, and its .shx is not here"
        raise InputError(f"{cause}; put the .shp, .shx, .dbf and .prj in one zip archive, and give that")
    if ".dbf" not in parts:
        source.findings.warnings.append("the Shapefile has no .dbf, and so no attributes")
    size = sum(part.size for part in parts.values())
    check_limit("max_unpacked_bytes", size, "bytes")
    check_room(size)
    with private_copy(".shp") as copy:
        try:
            _check_headers(parts, source.findings)
            encoding = options.encoding or _undeclared_encoding(parts, source)
            for suffix, part in parts.items():
                with part.open() as file, copy.with_suffix(suffix).open("wb") as written:
                    copyfileobj(file, written, MIB)
        except InputError:
            raise
        except (*ZIP_ERRORS, struct.error):
            raise damaged_zip() if shapefiles_in(source.data) else damaged(".shp") from None
        return read_layer(copy, encoding=encoding)


def _check_headers(parts: Mapping[str, _Part], findings: Findings) -> None:
    """Before anything is unpacked. GDAL would read a file that is cut short as one with blank features."""
    for part in (parts[".shp"], parts[".shx"]):
        header = part.start(_HEADER)
        declared = 2 * int.from_bytes(header[24:28])
        if not (header.startswith(SHAPEFILE) and _HEADER <= declared <= part.size <= 2 * declared):
            raise damaged(".shp")
    if table := parts.get(".dbf"):
        count, first, width = struct.unpack("<IHH", table.start(12).ljust(12)[4:])
        declared = first + count * width
        shapes = (parts[".shx"].size - _HEADER) // 8
        if count < shapes or not declared <= table.size <= 2 * declared + MIB:
            raise damaged(".shp")
        if count > shapes:  # GDAL and QGIS read such a file
            findings.warnings.append(
                f"the .dbf has {count:,} rows for {counted(shapes, 'shape')}, and the last were left out; "
                "check that the attributes belong to their shapes"
            )
    if any(parts[note].size > _LONGEST_NOTE for note in (".prj", ".cpg") if note in parts):
        raise damaged(".shp")
    if ".prj" in parts:
        check_self_contained(parts[".prj"].start(_LONGEST_NOTE).decode("latin-1"))


def _undeclared_encoding(parts: Mapping[str, _Part], source: Source) -> str | None:
    if ".dbf" not in parts or ".cpg" in parts or (start := parts[".dbf"].start(HEAD_BYTES))[_LANGUAGE]:
        return None
    _, first, width = struct.unpack("<IHH", start[4:12])
    rows = (start[at : at + width] for at in range(first, len(start) - width + 1, width or 1))
    text = b"\n".join(b" ".join(row.replace(b"\0", b" ").split()) for row in rows)
    return source.encoding_of(memoryview(text))
