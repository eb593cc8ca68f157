"""Which columns of an edge table hold the two ends and the weight."""

import re
from collections import Counter
from itertools import combinations

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.formats.table.sniff.columns import Column, columns_of, keys
from tallytree.graphs.formats.table.sniff.weights import weight_among
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body
from tallytree.io.plan import Draft, unclear

Pair = tuple[Column, Column]

_MOST_COMPARED = 12  # columns


def settle_edges(body: Body, draft: Draft[GraphOptions], known: bool = False) -> None:
    """`known` says that the format puts the ends first."""
    draft.settle(layout="edges")
    plan, columns = draft.plan, columns_of(body)
    if body.width < 2:
        cause = "an edge needs two cells, and this row has one; if the separator was missed, set delimiter"
        raise InputError(cause, body.top[0].line, "delimiter", ["comma", "semicolon", "tab", "pipe", "space"])
    taken = [body.find_optional(plan.weight, "weight"), body.find_optional(plan.required, "required")]
    given = {
        end: columns[body.find(name, end)] for end in ("source", "target") if (name := getattr(plan, end))
    }
    if not body.header and body.width <= 4 and "".join(body.table.comments).startswith("%"):
        known, columns = True, columns[:3]  # KONECT, where a time follows the weight
    free = [column for column in columns if column.at not in taken]
    if len(given) == 2:
        source, target = given.values()
    elif known and not given and len(free) > 1:
        source, target = free[:2]
    else:
        source, target = _ends(free, given, draft)
    draft.settle(source=source.key, target=target.key)
    body.refuse_unread([source.at, target.at])
    others = [column for column in free if column not in (source, target)]
    numbering = [column for column in others[:1] if column.at < source.at and column.counts_rows]
    if not plan.weight and (weight := weight_among(others, draft.findings, numbering)):
        body.refuse_unread([weight.at])


def _ends(free: list[Column], given: dict[str, Column], draft: Draft[GraphOptions]) -> Pair:
    """Where at most one of them is given."""
    option = "target" if "source" in given else "source"
    if named := [pair for pair in named_pairs(free) if set(given.values()) <= set(pair)]:
        # A later pair may tell the first one's vertices apart, as airports do within countries.
        ends = max(named, key=lambda pair: len({*pair[0].cells, *pair[1].cells}))
        rivals = [] if ends == named[0] else list(named[0])
    elif unnamed := unnamed_pair(free, *given.values()):
        ends = unnamed
        rivals = [column for column in free[:_MOST_COMPARED] if _is_a_rival(column, ends)]
    else:
        raise unclear("it is not clear which columns hold the ends", option, keys(free))
    if given.get("source") is ends[1] or given.get("target") is ends[0]:
        ends = ends[1], ends[0]
    if rivals:
        source, target = (end.key for end in ends)
        text = f"The columns {quoted(source)} and {quoted(target)} were taken as each edge's ends."
        choices = keys([c for c in free if c in (*ends, *rivals) and c not in given.values()])
        taken = source if option == "source" else target
        draft.assume(option, taken, choices, f"{text} If others are, set source and target.")
    return ends


def _is_a_rival(column: Column, ends: Pair) -> bool:
    """Whether it holds names of the ends' kind, or text before them."""
    if column in ends or not column.cells or column.fractional or column.dated:
        return False
    alike = column.numeric in (ends[0].numeric, ends[1].numeric) or (
        column.textual and column.at < ends[0].at
    )
    return alike and not column.says(words.ANY_MEASURE)


def named_pairs(columns: list[Column], sure: bool = False) -> list[Pair]:
    """Dates under "start" and "end" are no ends, nor are fractions under "PC1" and "PC2", nor V1, V2, V3."""
    series = Counter(re.sub(r"\d+", "0", column.heading or "") for column in columns)

    def may_be_an_end(column: Column) -> bool:
        fractions = column.fractional and not column.says("(source|target|from|to)( node| id)?")
        return not (column.dated or fractions or series[re.sub(r"\d+", "0", column.heading or "")] > 2)

    possible = list(filter(may_be_an_end, columns))
    pairs = words.named_ends([column.heading or "" for column in possible], sure)
    return [(possible[source], possible[target]) for source, target in pairs]


def unnamed_pair(columns: list[Column], *given: Column) -> Pair | None:
    """The first two columns that could hold names, unless others plainly share their names."""
    possible = [c for c in columns[:_MOST_COMPARED] if c.cells and not c.says(words.MEASURE)]
    pairs = [(end, other) for end in given for other in possible if other is not end]
    pairs = pairs if given else list(combinations(possible, 2))

    fit = {column for column in possible if could_hold_names(column, columns)}
    first = max(pairs, key=lambda pair: len(fit.intersection(pair)), default=None)

    def likelihood(pair: Pair) -> tuple[int, bool, bool, bool]:
        one, other = pair
        texts, overlap = one.textual and other.textual, one.overlap(other)
        # Numbers meet by chance, and three bare columns of them are two ends and a weight.
        movable = one.heading is not None or len(columns) > 3
        linked = (overlap > 0 and pair == first) or (overlap >= 0.5 and movable)
        plain = texts and (one.heading is not None or columns[1].textual)
        return len(fit.intersection(pair)), texts and overlap > 0, linked, plain

    return max(pairs, key=likelihood, default=None)


def could_hold_names(column: Column, columns: list[Column]) -> bool:
    # A path's first column counts the rows too, but then only an end and a weight follow it.
    numbering = column.at == 0 and column.counts_rows and sum(other.numeric for other in columns) > 3
    index = column.says(words.ROW_NUMBER) and column.distinct
    measure = column.numeric and column.says(words.ANY_MEASURE, words.ATTRIBUTE)
    return not (numbering or index or measure or column.fractional or column.dated)
