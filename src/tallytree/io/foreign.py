"""Common files that no format reads. A refusal says what the file is, and what to send instead."""

import re

from tallytree.errors import InputError
from tallytree.io.source import shapefiles_in

SQLITE = rb"SQLite format 3\0"
GEOPACKAGE = SQLITE + rb".{52}GP"
SHAPEFILE = b"\0\0\x27\x0a"
FLATGEOBUF = b"fgb\x03fgb"

_START_BYTES = 1024
_SAVE = "save its table as CSV or xlsx"
_UNPACK = "unpack it, or pack its one file with gzip or zip"
_SAVE_MAP = "a map is read only for a spanning tree, and with format unset"
_SEND_DATA = "send the data itself, as CSV or xlsx"
_SAVE_FRAME = "load it, and save its table as CSV or Parquet"
# How a file starts, what it is, and what to do. A mark that could start a text needs a control byte too.
_KINDS = [
    (
        rb"(?i)(\xef\xbb\xbf)?\s*+(?>(<\?xml[^>]*>\s*+|<!--.*?-->\s*+))*+<(!doctype html|html|table)[\s>]",
        "a web page (HTML)",
        f"{_SAVE} or, if it only shows the file, download the file itself",
    ),
    (rb"%PDF-", "a PDF file", _SAVE),
    (rb"\{\\rtf1", "a rich text (RTF) file", "save it as plain text"),
    (GEOPACKAGE, "a GeoPackage", _SAVE_MAP),
    (SHAPEFILE, "a Shapefile", _SAVE_MAP),
    (FLATGEOBUF, "a FlatGeobuf file", _SAVE_MAP),
    (SQLITE, "an SQLite database", _SAVE),
    (rb".{8}DUCK.\0", "a DuckDB database", _SAVE),
    (rb"\0\x01\0\0Standard (Jet|ACE) DB", "an Access database", _SAVE),
    (rb"\x89HDF\r\n", "an HDF5 file", _SAVE_FRAME),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", _SAVE_FRAME),
    (rb"(RDX\d\n)?X\n\0\0\0", "an R data file", _SAVE_FRAME),
    (rb"\$FL[23]@\(#\)", "an SPSS file", _SAVE),
    (rb"<stata_dta>", "a Stata file", _SAVE),
    (rb"\x80[\x02-\x05]", "a Python pickle", _SAVE_FRAME),
    (rb"Obj\x01", "an Avro file", _SAVE_FRAME),
    (rb"\xff{4}..\0\0", "an Arrow stream", _SAVE_FRAME),
    (rb"\x89PNG\r\n", "a PNG image", _SEND_DATA),
    (rb"\xff\xd8\xff", "a JPEG image", _SEND_DATA),
    (rb"GIF8[79]a.{0,8}[\0-\x08]", "a GIF image", _SEND_DATA),
    (rb"II\*\0|MM\0\*", "a TIFF image", _SEND_DATA),
    (rb"RIFF.{3}\0WEBP", "a WebP image", _SEND_DATA),
    (rb"\0\0\0.ftyp", "a photo or a video", _SEND_DATA),
    (rb"BZh[1-9]1AY&SY", "a bzip2 archive", _UNPACK),
    (rb"\xfd7zXZ\0", "an xz archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard archive", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", _UNPACK),
    (rb"Rar!\x1a\x07", "a RAR archive", _UNPACK),
    (rb".{257}ustar(\0|  \0)", "a tar archive", _UNPACK),
]


def refuse_foreign(data: memoryview) -> None:
    head = SHAPEFILE if shapefiles_in(data) else data[:_START_BYTES]
    for start, kind, advice in _KINDS:
        if re.match(start, head, re.DOTALL):
            raise InputError(f"this is {kind}, which is not read; {advice}")
