"""The table that a file holds."""

import re

from tallytree.errors import InputError
from tallytree.io.delimited import DelimitedText
from tallytree.io.delimiter import DELIMITERS
from tallytree.io.sheets import Parquet, Sheet
from tallytree.io.source import Source
from tallytree.io.table import Table
from tallytree.options import FileOptions

_ZIP_MAGIC = b"PK\x03\x04"
_PARQUET_MAGIC = b"PAR1\x15"
_OTHER_MAGIC = (b"\xd0\xcf\x11\xe0", b"%PDF-")  # xls, and workbooks with a password
# Signs of binary data, and of UTF-16 without a byte order mark.
_NOT_TEXT = re.compile("\x03|\0[^\0]\0[^\0]\0")
TABLE_MAGIC = (_ZIP_MAGIC, _PARQUET_MAGIC, *_OTHER_MAGIC)
TABLE_ALIASES = ("csv", "tsv", "xlsx", "ods", "parquet")


def open_table(source: Source, options: FileOptions, comment_marks: str, words: bool) -> Table:
    """In text, `comment_marks` start a comment line, and with `words` spaces may separate names."""
    if options.sheet is not None and not source.starts_with(_ZIP_MAGIC):
        source.findings.warnings.append("the option sheet had no effect, since the file is no workbook")
    if options.delimiter and source.starts_with(*TABLE_MAGIC):
        source.findings.warnings.append("the option delimiter had no effect, since the file is not text")
    if source.starts_with(_ZIP_MAGIC):
        source.findings.notes.append("The table is a sheet of a workbook.")
        return Sheet(source.data, options.sheet)
    if source.starts_with(_PARQUET_MAGIC):
        source.findings.notes.append("The table is a Parquet file.")
        return Parquet(source.data)
    if source.starts_with(*_OTHER_MAGIC):
        raise InputError("xls, PDF and files with a password cannot be read; save it as xlsx or CSV")
    if _NOT_TEXT.search(source.head):
        raise InputError("the file is not a table; save it as CSV, or set encoding", option="encoding")
    delimiter = DELIMITERS[options.delimiter] if options.delimiter else None
    table = DelimitedText(source, delimiter, comment_marks, words)
    source.findings.delimiter = table.delimiter
    return table
