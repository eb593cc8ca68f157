"""The table that a file holds. For text, this settles the plan's delimiter and comment mark."""

import csv
import re
from collections import Counter
from itertools import islice

from tallytree.errors import InputError
from tallytree.io.sniff.decision import Proposal, decide, in_doubt
from tallytree.io.source import ZIP_MAGIC, Source
from tallytree.io.tables.arrow_files import FEATHER_MAGIC, PARQUET_MAGIC, Feather, Parquet
from tallytree.io.tables.delimited import SEPARATOR_LINE, SPACES, TOP_LINES, DelimitedText, comment_test
from tallytree.io.tables.delimiter import DELIMITERS, delimiter_of
from tallytree.io.tables.json_lines import JsonLines, is_json_lines
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.sheets import XLS_MAGIC, Sheet
from tallytree.io.tables.table import Table
from tallytree.io.tables.table_body import COMMENT_OR_ROW
from tallytree.options import FileOptions

TABLE_MAGIC = (ZIP_MAGIC, XLS_MAGIC, PARQUET_MAGIC, *FEATHER_MAGIC)
TABLE_ALIASES = ("csv", "tsv", "xlsx", "xls", "ods", "parquet", "feather", "jsonl")


def open_table(source: Source, options: FileOptions, comment_marks: str, words: bool) -> Table:
    """In text, `comment_marks` may start a comment line, and with `words` spaces may separate names."""
    findings, workbook = source.findings, source.starts_with(ZIP_MAGIC, XLS_MAGIC)
    parquet = source.starts_with(PARQUET_MAGIC)
    if options.sheet is not None and not workbook:
        findings.warnings.append("the option sheet had no effect, since the file is no workbook")
    if not source.starts_with(*TABLE_MAGIC):
        if not is_json_lines(source.head):
            return _text_table(source, options, comment_marks, words)
        findings.notes.append("The table is a JSON Lines file.")
        return JsonLines(source.text()).without(options.skip_lines)
    if options.delimiter:
        findings.warnings.append("the option delimiter had no effect, since the file is not text")
    kind = "data frame" if source.is_frame else "Parquet file" if parquet else "Feather file"
    findings.notes.append(f"The table is a {'sheet of a workbook' if workbook else kind}.")
    if options.sheet not in source.tables:
        data = source.data
        source.tables[options.sheet] = (
            Sheet(data, options.sheet) if workbook else Parquet(data) if parquet else Feather(data)
        )
    table: Table = source.tables[options.sheet]
    return table.without(options.skip_lines)


def _text_table(source: Source, options: FileOptions, marks: str, words: bool) -> Table:
    findings, stated = source.findings, SEPARATOR_LINE.match(source.head)
    marks = (options.comment or marks).replace("none", "")
    numbered = islice(enumerate(source.head.split("\n", TOP_LINES), 1), bool(stated), TOP_LINES)
    first = options.header_line or 0
    lines = {at: line for at, line in numbered if at >= first and at not in options.skip_lines}
    is_comment = comment_test(marks)
    marked = {at: line for at, line in lines.items() if is_comment(line) and "```" not in line}
    plain = [line for line in lines.values() if not is_comment(line)]
    if options.delimiter or stated:
        delimiter = stated[1] if stated and not options.delimiter else DELIMITERS[str(options.delimiter)]
    else:
        delimiter = delimiter_of(plain if any(plain) else marked.values(), words)
    if not delimiter.isascii() or delimiter.isalnum() or delimiter in '"\r\0':
        raise InputError("this separator cannot be used; set delimiter", 1, "delimiter", list(DELIMITERS))
    findings.delimiter = delimiter
    findings.plan["delimiter"] = next((name for name, sign in DELIMITERS.items() if sign == delimiter), None)
    plan = decide(_comments(marked, plain, delimiter, marks, options), options, findings)
    return DelimitedText(source, delimiter, str(plan.comment).replace("none", "")).without(plan.skip_lines)


def _comments(
    marked: dict[int, str], plain: list[str], delimiter: str, marks: str, plan: FileOptions
) -> list[Proposal]:
    """Lines with a comment mark may have the shape of the rows, as those of flat #2 or of a hashtag do."""
    comments = Proposal(
        {"comment": marks or "none"}, f"Lines that start with {' or '.join(marks)} are comments."
    )
    if plan.comment or not marked:
        return [comments]
    rows = [_cells(line, delimiter) for line in plain if line.strip(" ,;\t")]
    suspects = {at: _cells(line, delimiter) for at, line in marked.items()}
    [(width, _)] = Counter(map(len, rows[1:] or rows or suspects.values())).most_common(1)
    data = [row for row in rows[len(rows) > 1 :] if len(row) == width]
    numeric = [at for at in range(width) if 2 * sum(is_number(row[at]) for row in data) > len(data)]
    names = {cell for row in data for cell in row if cell}

    def is_row(cells: list[str]) -> bool:
        if (
            len(cells) != width
            or len(cells[0]) < 2
            or any(cells[at] and not is_number(cells[at]) for at in numeric)
        ):
            return False
        alike = (cell in names or cell[:1] == cells[0][0] or is_number(cell) for cell in cells[1:])
        return any(cells[at] for at in numeric) or any(alike)

    if not (alike := {at: cells[0] for at, cells in suspects.items() if is_row(cells)}):
        return [comments]
    others = [at for at, cells in suspects.items() if len(cells) != width]
    options = {"comment": "none"} | ({"skip_lines": [*plan.skip_lines, *others]} if others else {})
    as_rows = Proposal(options, f"Lines that start with {' or '.join(marks)} are data.")
    numbered = 0 not in numeric and all(re.fullmatch(r"# ?\d+\w?", first) for first in alike.values())
    if numbered or len(alike) >= max(len(data), 2) or any(name[0] in marks for name in names):
        return [as_rows]
    return in_doubt(COMMENT_OR_ROW, as_rows, comments, line=min(alike))


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        return line.split()
    cut = line[: csv.field_size_limit()]
    return [cell.strip() for cell in next(csv.reader([cut], delimiter=delimiter, skipinitialspace=True), [])]
