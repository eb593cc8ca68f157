"""The questions of a form, told apart by their columns' headers."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

from tallytree.elections.formats.table.words import grid_of, place_of
from tallytree.errors import InputError, quoted
from tallytree.io.body import folded, words_of
from tallytree.io.plan import unclear

Questions = dict[str, list[int]]

_PREFIXED = re.compile(r"(Q\d+)_\d+|(.+?)(?: - |: ).+", re.DOTALL)
_MOST_PLACES = 300


def questions_in(headers: Mapping[int, str]) -> Questions:
    """The grids, the lists of places beside them, or else several lists of places or of like headers."""
    grids = _grouped({column: grid[0] for column, header in headers.items() if (grid := grid_of(header))})
    others = {
        column: header for column, header in list(headers.items())[:_MOST_PLACES] if not grid_of(header)
    }
    places = {column: place for column, header in others.items() if (place := place_of(header))}
    lists = _grouped({column: rest for column, (_, rest) in places.items()})
    if grids:
        return {name or headers[columns[0]]: columns for name, columns in lists.items()} | grids
    if len({place for place, _ in places.values()}) < len(places) and len(lists) > 1 and "" not in lists:
        return lists
    prefixes = _grouped(
        {c: found[1] or found[2] for c, header in others.items() if (found := _PREFIXED.fullmatch(header))}
    )
    return prefixes if len(prefixes) > 1 else {}


def chosen_question(
    questions: Questions, question: str | None, headers: Mapping[int, str]
) -> list[int] | None:
    """The columns of the one question to count, or None where the headers show no questions."""
    if question is None:
        if len(questions) > 1:
            raise unclear(f"the file has {len(questions)} questions", "question", questions)
        return next(iter(questions.values()), None)
    wanted = words_of(question)
    found = [name for name in questions if name == question] or [
        name for name in questions if words_of(name) == wanted
    ]
    if len(found := found or [name for name in questions if wanted in words_of(name)]) == 1:
        return questions[found[0]]
    columns = [column for column, header in headers.items() if wanted in words_of(header)]
    if columns and not found and set(columns).isdisjoint(chain(*questions.values())):
        return columns
    cause = f"no single question is named {quoted(question)}"
    if questions:
        raise unclear(cause, "question", questions)
    raise InputError(f"{cause}; leave question out, or set columns instead", option="question")


def _grouped(questions: Mapping[int, str]) -> Questions:
    """The questions that have several columns."""
    spellings: dict[str, str] = {}
    groups = defaultdict(list)
    for column, question in questions.items():
        groups[spellings.setdefault(folded(question), question)].append(column)
    return {question: columns for question, columns in groups.items() if len(columns) > 1}
