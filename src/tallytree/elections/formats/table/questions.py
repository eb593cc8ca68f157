"""The questions of a form, told apart by their columns' headers or by a column that names them."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.vocabulary import grid_of, is_rank, place_of
from tallytree.errors import InputError, listed, quoted
from tallytree.io.body import Body, folded, words_of

_PREFIXED = re.compile(r"(Q\d+)_\d+|(.+?)(?: - |: ).+", re.DOTALL)
_MOST_CONTESTS = 10_000
_CONTEST = re.compile(r"(contest|race|question|election|office|poll)( id| name| title)?")


def contest_column(body: Body) -> int | None:
    """The column that says which question each row answers."""
    for column, header in enumerate(body.header.cells if body.header else []):
        found = _CONTEST.fullmatch(words_of(header))
        if found and (found[2] or not all(map(is_rank, body.sample(column)))):
            return column
    return None


def choose_contest(cells: Cells, column: int, question: str | None) -> None:
    """Keep only the rows that answer the question."""
    codes = np.flatnonzero(cells.uses([column]))
    names = cells.texts.take(codes[:_MOST_CONTESTS]).to_pylist()
    chosen = [
        code for code, name in zip(codes, names, strict=False) if folded(name) == folded(question or "")
    ]
    if question is not None and chosen:
        cells.keep(np.isin(cells.codes[column], chosen))
    elif question is not None or len(codes) > 1:
        cause = f"no row answers {quoted(question)}" if question else "the rows answer several questions"
        raise InputError(
            f"{cause}; set question to one of: {listed(names)}", option="question", choices=names
        )


def columns_of_question(headers: Mapping[int, str], question: str | None) -> list[int] | None:
    """The columns of the one question to count, or None where the headers show no questions."""
    questions = questions_in(headers)
    if question is None and len(questions) < 2:
        return next(iter(questions.values()), None)
    if question is not None:
        if len(found := questions_named(list(questions), question)) == 1:
            return questions[found[0]]
        wanted = words_of(question)
        if not questions and (named := [c for c, header in headers.items() if wanted in words_of(header)]):
            return named
    raise which_question(list(questions), question)


def questions_in(headers: Mapping[int, str]) -> dict[str, list[int]]:
    if grids := _grids(headers):
        return _place_lists({column: text for column, text in headers.items() if not grid_of(text)}) | grids
    return _repeated_places(headers) or _prefixes(headers)


def questions_named(questions: list[str], question: str) -> list[str]:
    """The questions with that text or, failing those, with it as a part."""
    wanted = words_of(question)
    same = [name for name in questions if words_of(name) == wanted]
    return same or [name for name in questions if wanted in words_of(name)]


def which_question(questions: list[str], question: str | None) -> InputError:
    cause = (
        f"the file has {len(questions)} questions"
        if question is None
        else f"no single question is named {quoted(question)}"
    )
    remedy = f"set question to one of: {listed(questions)}" if questions else "set columns instead"
    return InputError(f"{cause}; {remedy}", option="question", choices=questions)


def candidate_in(header: str, headers: list[str]) -> str:
    """The candidate that a header names, among the headers of one question."""
    grid, first, last = grid_of(header), grid_of(headers[0]), grid_of(headers[-1])
    return grid[1] if grid and first and last and folded(first[0]) == folded(last[0]) else header


def _grids(headers: Mapping[int, str]) -> dict[str, list[int]]:
    grids = _grouped({column: grid[0] for column, header in headers.items() if (grid := grid_of(header))})
    return grids if any(len(columns) > 1 for columns in grids.values()) else {}


def _place_lists(headers: Mapping[int, str]) -> dict[str, list[int]]:
    """The groups of headers that differ only in the place that they name."""
    groups = _grouped({column: place[1] for column, header in headers.items() if (place := place_of(header))})
    return {name or headers[columns[0]]: columns for name, columns in groups.items() if len(columns) > 1}


def _repeated_places(headers: Mapping[int, str]) -> dict[str, list[int]]:
    places = {column: place for column, header in headers.items() if (place := place_of(header))}
    if len({place for place, _ in places.values()}) == len(places):
        return {}
    groups = _grouped({column: rest for column, (_, rest) in places.items()})
    return groups if 1 < len(groups) < len(places) and "" not in groups else {}


def _prefixes(headers: Mapping[int, str]) -> dict[str, list[int]]:
    found = {column: _PREFIXED.fullmatch(header) for column, header in headers.items()}
    groups = _grouped({column: match[1] or match[2] for column, match in found.items() if match})
    groups = {name: columns for name, columns in groups.items() if len(columns) > 1}
    return groups if len(groups) > 1 else {}


def _grouped(questions: Mapping[int, str]) -> dict[str, list[int]]:
    spellings: dict[str, str] = {}
    groups = defaultdict(list)
    for column, question in questions.items():
        groups[spellings.setdefault(folded(question), question)].append(column)
    return dict(groups)
