"""Which columns of an edge table hold the two ends and the weight."""

import re
from itertools import pairwise
from typing import NamedTuple

from tallytree.errors import InputError, listed
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body, folded, words_of
from tallytree.io.numbers import is_number

_NOUNS = re.compile(r"\b(node|vertex|id|name|label)\b|#")
_END_WORDS = [
    ("source", "target"),
    ("from", "to"),
    ("(source|src|origin|orig|from)", "(target|tgt|trg|destination|dest|dst|sink|to)"),
    ("start", "end"),
    ("parent", "child"),
    ("tail", "head"),
    ("u", "v"),
    ("upstream", "downstream"),
    ("i", "j"),
    ("0", "1"),
    ("1", "2"),
    ("a", "b"),
]
_WEIGHT = re.compile(r"(edge )?weights?( .*)?")
_MEASURE = re.compile(r"(edge )?(w|wt|cost|distance|dist|length|len|value)( .*)?")
_OTHER_MEASURE = re.compile(r"\b(price|km|miles|time|duration|minutes|score|count|capacity|similarity)\b")
_NO_END = re.compile(rf"{_OTHER_MEASURE.pattern}|\b(timestamps?|date|year|rating)\b")
_NO_WEIGHT = re.compile(
    r"(.* )?(id|index|key|label|type|timestamps?|date|year)|"
    r"start|end|lat|lon|lng|(lat|long)itude|#|no|nr|unnamed 0|"
)
# A number with a unit or a currency still marks its column as the weights, and is then refused.
_AMOUNT = re.compile(r"[^\w\s]? ?-?\d[\d.,' ]*\D{0,6}|nan", re.IGNORECASE)


class Columns(NamedTuple):
    source: int
    target: int
    weight: int | None
    required: int | None


def columns_of(body: Body, options: GraphOptions, warnings: list[str]) -> Columns:
    if body.width < 2:
        raise InputError(
            "an edge needs two cells, and this row has one; if the separator was missed, set delimiter",
            body.top[0].line,
            option="delimiter",
        )
    unweighted = options.unweighted and "none" not in map(folded, body.names)
    weight = body.find(options.weight, "weight") if options.weight and not unweighted else None
    required = body.find(options.required, "required") if options.required else None
    source, target = _ends(body, options, [c for c in range(body.width) if c not in (weight, required)])
    chosen = [column for column in (source, target, weight, required) if column is not None]
    if len(set(chosen)) < len(chosen):
        raise InputError("source, target, weight and required must be different columns", option="source")
    if weight is None and not unweighted:
        weight = _weight(body, [c for c in range(body.width) if c not in chosen], warnings)
    return Columns(source, target, weight, required)


def named_ends(headers: list[str]) -> tuple[int, int] | None:
    return next(iter(_named_pairs(headers)), None)


def _named_pairs(headers: list[str]) -> list[tuple[int, int]]:
    """Headers that differ only as "from" and "to" do, or as "1" and "2"."""
    bare = [" ".join(_NOUNS.sub("", words_of(header)).split()) for header in headers]
    for whole in (True, False):  # "from" and "to" come before "source type" and "target type"
        for words in _END_WORDS:
            sources, targets = (_stems(bare, word) for word in words)
            stems = [s for s in sources if (not s if whole else not re.search("time|date|year|type", s))]
            if pairs := [(sources[stem], targets[stem]) for stem in stems if stem in targets]:
                return pairs
    return []


def _stems(names: list[str], word: str) -> dict[str, int]:
    """The columns whose names have the word, by what is left of the name."""
    stems: dict[str, int] = {}
    for column, name in enumerate(names):
        stem, found = re.subn(rf"\b{word}\b", "", name, count=1)
        if found:
            stems.setdefault(stem.strip(), column)
    return stems


def names_a_weight(header: str) -> bool:
    return len(header) > 1 and any(usual.fullmatch(words_of(header)) for usual in (_WEIGHT, _MEASURE))


def _ends(body: Body, options: GraphOptions, free: list[int]) -> tuple[int, int]:
    source = body.find(options.source, "source") if options.source else None
    target = body.find(options.target, "target") if options.target else None
    if source is not None and target is not None:
        return source, target
    pairs = [pair for pair in _named_pairs(body.header.cells if body.header else []) if {*pair} <= {*free}]
    free = _finest_pair(body, pairs) if pairs else _unnamed_ends(body, free, settled=source is not None)
    if source is None and target is None and len(free) == 2:
        return free[0], free[1]
    if len(others := [column for column in free if column not in (source, target)]) == 1:
        if source is not None:
            return source, others[0]
        if target is not None:
            return others[0], target
    points = (
        " (for points, set layout)"
        if any(holds_fractions(body, c) for c in range(min(body.width, 9)))
        else ""
    )
    raise InputError(
        f"it is not clear which columns hold the ends{points}; "
        f"set source and target among: {listed(body.names)}",
        option="source" if source is None else "target",
        choices=body.names,
    )


def _finest_pair(body: Body, pairs: list[tuple[int, int]]) -> list[int]:
    """The first pair, unless another tells its vertices apart, as airports do within countries."""
    if len(pairs) > 1:
        pairs = [pair for pair in pairs if not holds_fractions(body, pair[0])]
    names = [[row.cell(column) for row in body.top for column in pair] for pair in pairs]
    if any(len(set(zip(names[0], others, strict=True))) > len(set(names[0])) for others in names[1:]):
        return []
    return [column for pair in pairs[:1] for column in pair]


def _unnamed_ends(body: Body, free: list[int], settled: bool) -> list[int]:
    """The columns that may be ends. The first two are, unless they look like something else."""
    if not body.header:
        numbered = body.width > 3 and len(free) > 2 and counts_rows(body.sample(free[0]))
        return free if numbered and not _share_names(body, *free[:2]) else free[:2]
    headers, crowded = body.header.cells, len(free) > 2
    free = [c for c in free if body.sample(c) and not names_a_weight(headers[c])]
    if crowded:
        free = [column for column in free if not _numbers_the_rows(body, column)]
    texts = [column for column in free if not holds_numbers(body.sample(column))]
    whole = [column for column in free if not holds_fractions(body, column)]
    if len(texts) > 1:
        return texts
    # One of three columns is the weight. Beside a weight, a third may as well be an end.
    if len(whole) > 2 and sum(bool(header) for header in headers) > 3:
        first = body.sample(free[0])
        if len(set(first)) == len(first) or not _share_names(body, *free[:2]):
            return [c for c in whole if not _NO_END.search(words_of(headers[c]))]
    return [column for column in free[:2] if settled or column in whole]  # not the coordinates of points


def weighs_pairs(body: Body) -> bool:
    """Whether a column is named like a weight, and two columns of text have names in common."""
    texts = [column for column in range(body.width) if not holds_numbers(body.sample(column))]
    weighted = any(names_a_weight(name) or _OTHER_MEASURE.search(words_of(name)) for name in body.names)
    return weighted and any(_share_names(body, *pair) for pair in pairwise(texts))


def _share_names(body: Body, one: int, other: int) -> bool:
    return not set(body.sample(one)).isdisjoint(body.sample(other))


def _weight(body: Body, others: list[int], warnings: list[str]) -> int | None:
    others = [column for column in others if body.header or body.sample(column)]
    numeric = [column for column in others if holds_numbers(body.sample(column))]
    if body.header:
        possible = possible_weights({column: body.header.cells[column] for column in others}, numeric)
    elif body.table.comments[:1] and body.table.comments[0].startswith("%") and len(others) == 2:
        possible = others[:1]  # KONECT puts a time after the weight
    else:
        possible = numeric if numeric[:1] == others[:1] else others
    if len(possible) > 1 or (possible and not body.header and possible[0] not in numeric):
        raise unclear_weight([body.name(column) for column in possible])
    if others and not possible:
        warnings.append("no column was read as the weights, so every edge weighs 1; weight names one")
    return possible[0] if possible else None


def possible_weights(headers: dict[int, str], numeric: list[int]) -> list[int]:
    """Those of these columns that are the likeliest to hold the weights."""
    words = {column: words_of(header) for column, header in headers.items()}
    numbers = {column for column in numeric if not _NO_WEIGHT.fullmatch(words[column])}
    named = [column for column in words if _WEIGHT.fullmatch(words[column])]
    measures = [c for c in words if _MEASURE.fullmatch(words[c]) and (c in numbers or not numbers)]
    rivals = [column for column in numbers if _OTHER_MEASURE.search(words[column])]
    return named or sorted({*measures, *rivals} if measures else numbers)


def unclear_weight(names: list[str]) -> InputError:
    return InputError(
        f"it is not clear which column holds the weights; set weight to none or one of: {listed(names)}",
        option="weight",
        choices=[*names, "none"],
    )


def holds_numbers(cells: list[str]) -> bool:
    return 2 * sum(is_number(cell) or bool(_AMOUNT.fullmatch(cell)) for cell in cells) >= len(cells) > 0


def holds_fractions(body: Body, column: int) -> bool:
    cells = body.sample(column)
    return all(map(is_number, cells)) and any(re.search(r"[.,]\d*[1-9]", cell) for cell in cells)


def _numbers_the_rows(body: Body, column: int) -> bool:
    """Whether it is an index or an id of the edges."""
    cells = body.sample(column)
    header = words_of(body.header.cells[column]) if body.header else ""
    return bool(re.fullmatch("(edge )?(id|index|#|no|nr|unnamed 0|)", header)) and len(set(cells)) == len(
        cells
    )


def counts_rows(cells: list[str]) -> bool:
    whole = len(cells) > 2 and all(cell.isascii() and cell.isdecimal() and len(cell) < 19 for cell in cells)
    return whole and all(int(after) == int(before) + 1 for before, after in pairwise(cells))
