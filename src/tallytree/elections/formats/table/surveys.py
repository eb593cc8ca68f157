"""The headers of several rows that survey tools write, as one row in the form `Question [Name]`."""

import re
from collections import defaultdict
from itertools import takewhile

from tallytree.io.tables.table import MOST_COLUMNS_JUDGED, Row
from tallytree.io.tables.table_body import words_of

_IMPORT_ID = re.compile(r'\{"ImportId":"(QID\d+)(?:_x?\d+"|","choiceId":"\d+")\}')
_TAG = re.compile(r"(.+?)_x?\d+")
_FIRST_TAGS = ("StartDate", "V1", "ResponseId", "ResponseID")
_LONGEST_QUESTION = 120  # characters; more is instructions


def survey_header(rows: list[Row]) -> tuple[Row, int] | None:
    """The header and the number of rows that it takes, where these rows start with a survey tool's."""
    for at, row in enumerate(rows[1:3], 1):
        if row.cells[0].startswith(('{"ImportId"', "{'ImportId'")):
            return _qualtrics(rows[0], rows[at - 1], row), at + 1
    if len(rows) < 2:
        return None
    first, second = rows[:2]
    if words_of(first.cells[0]) == "respondent id" and not second.cells[0]:
        return _surveymonkey(first, second), 2
    labelled = sum(
        " - " in cell and bool(_TAG.fullmatch(first.cell(column)))
        for column, cell in enumerate(second.cells[:MOST_COLUMNS_JUDGED])
    )
    if (first.cells[0] in _FIRST_TAGS and not re.search(r"[\d_]", second.cells[0])) or (
        labelled > 1 and not any(" - " in cell for row in rows[2:] for cell in row.cells)
    ):
        return _qualtrics(first, second, Row(0, [])), 2
    return None


def _qualtrics(tags: Row, texts: Row, ids: Row) -> Row:
    """The rows hold `Q1_2`, `Question - Name` and, in CSV only, `{"ImportId":"QID1_2"}`."""
    questions: dict[str, list[int]] = defaultdict(list)
    for column in range(len(texts.cells)):
        tag = _TAG.fullmatch(tags.cell(column))
        if "_DO" not in tags.cell(column) and (found := _IMPORT_ID.fullmatch(ids.cell(column)) or tag):
            questions[found[1]].append(column)
    headers = list(texts.cells)
    for key, columns in questions.items():
        parts = zip(*(headers[column].split(" - ")[:-1] for column in columns), strict=False)
        question = " - ".join(part[0] for part in takewhile(lambda part: len(set(part)) == 1, parts))
        tag = _TAG.fullmatch(tags.cell(columns[0]))
        title = ": ".join(filter(None, [tag[1] if tag else key, _shortened(question)]))
        for column in columns:
            headers[column] = f"{title} [{headers[column].removeprefix(question + ' - ')}]"
    for column, tag_text in enumerate(tags.cells[: len(headers)]):
        if tag_text.endswith("_TEXT") or "_DO" in tag_text:  # a write-in's text, or the order of display
            headers[column] = f"{tag_text} (notes)"
    return Row(texts.line, headers)


def _surveymonkey(questions: Row, names: Row) -> Row:
    """A question stands above the first of its columns only."""
    headers, question = [], ""
    for column in range(max(len(questions.cells), len(names.cells))):
        question, name = _shortened(questions.cell(column)) or question, names.cell(column)
        headers.append(
            question if name in ("", "Response", "Open-Ended Response") else f"{question} [{name}]"
        )
    return Row(names.line, headers)


def _shortened(question: str) -> str:
    return question.partition("\n")[0][:_LONGEST_QUESTION].strip()
