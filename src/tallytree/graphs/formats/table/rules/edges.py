"""Which columns of an edge table hold the two ends and the weight."""

from collections import Counter
from itertools import combinations

from tallytree.errors import InputError, quoted, unclear
from tallytree.graphs.formats.table.cells import numbers_rows
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.formats.table.rules.weights import weights_among
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.sniff.columns import Column, columns_of, keys
from tallytree.io.sniff.decision import Proposal, decide, evident, in_doubt
from tallytree.io.tables.delimiter import DELIMITERS
from tallytree.io.tables.table_body import Body

Pair = tuple[Column, Column]

_MOST_COMPARED = 12  # columns
_UNCLEAR = "it is not clear which columns hold the ends"


def plan_of_counted(body: Body, plan: GraphOptions, findings: Findings) -> GraphOptions:
    plan = decide(evident(layout="edges"), plan, findings)
    plan = decide(ends(body, plan, known=True), plan, findings)
    return decide(weight(body, plan), plan, findings)


def is_konect(body: Body) -> bool:
    """There the ends come first, and a time follows the weight."""
    return not body.header and body.width <= 4 and "".join(body.table.comments).startswith("%")


def ends(body: Body, plan: GraphOptions, known: bool = False) -> list[Proposal]:
    """`known` says that the format puts them first."""
    if body.width < 2:
        cause = "an edge needs two cells, and this row has one; if the separator was missed, set delimiter"
        raise InputError(cause, body.top[0].line, "delimiter", list(DELIMITERS))
    columns = columns_of(body)
    taken = body.find_optional(plan.weight, "weight"), *_marking(body, plan)
    names = {"source": plan.source, "target": plan.target}
    given = {end: columns[body.find(name, end)] for end, name in names.items() if name}
    free = [column for column in columns if column.at not in taken]
    if len(given) == 2:
        return []
    if named := [pair for pair in named_pairs(free) if set(given.values()) <= set(pair)]:
        # A later pair may tell the first one's vertices apart, as airports do within countries.
        sizes = [len(source.values | target.values) for source, target in named]
        pairs = [*(pair for pair, size in zip(named, sizes, strict=True) if size > sizes[0]), named[0]]
    elif (known or is_konect(body)) and not given and len(free) > 1:
        pairs = [(free[0], free[1])]
    elif not (pairs := unnamed_pairs(free, *given.values())):
        raise unclear(_UNCLEAR, "target" if "source" in given else "source", keys(free))
    backwards = (p[1] is given.get("source") or p[0] is given.get("target") for p in pairs)
    turned = (keys(pair[::-1] if back else pair) for pair, back in zip(pairs, backwards, strict=True))
    proposals = [
        Proposal({"source": one, "target": other}, f"Columns {quoted(one)} and {quoted(other)} are the ends.")
        for one, other in turned
    ]
    guessed = () if named else {*pairs[0]} - {*given.values()}
    measured = any(end.numeric and end.says(words.ANY_MEASURE) for end in guessed)
    return in_doubt(_UNCLEAR, *proposals) if pairs[1:] or measured else proposals


def weight(body: Body, plan: GraphOptions) -> list[Proposal]:
    source, target = body.find(str(plan.source), "source"), body.find(str(plan.target), "target")
    if plan.weight:
        return []
    taken = source, target, *_marking(body, plan)
    others = [column for column in columns_of(body, 3 if is_konect(body) else None) if column.at not in taken]
    numbering = [column for column in others[:1] if column.at < source and numbers_rows(body, column)]
    idle = numbering + [column for column in others if body.table.is_short and not column.cells]
    return weights_among([c for c in others if c not in idle or c.says(words.ANY_MEASURE)])


def _marking(body: Body, plan: GraphOptions) -> tuple[int | None, int | None]:
    return body.find_optional(plan.required, "required"), body.find_optional(
        plan.graph_column, "graph_column"
    )


def named_pairs(columns: list[Column], sure: bool = False) -> list[Pair]:
    """Dates under "start" and "end" are no ends, nor are fractions under "PC1" and "PC2", nor V1, V2, V3."""
    series = Counter(column.series for column in columns)

    def may_be_an_end(column: Column) -> bool:
        fractions = column.fractional and not column.says("(source|target|from|to)( node| id)?")
        return not (column.dated or fractions or series[column.series] > 2)

    possible = list(filter(may_be_an_end, columns))
    pairs = words.named_ends([column.heading or "" for column in possible], sure)
    return [(possible[source], possible[target]) for source, target in pairs]


def unnamed_pairs(columns: list[Column], *given: Column) -> list[Pair]:
    """The pairs that could hold names, likeliest first. Texts that share their names leave no others."""
    possible = [c for c in columns[:_MOST_COMPARED] if c.cells and not c.says(words.MEASURE)]
    fit = [column for column in possible if could_hold_names(column, columns) or column in given]
    fit = fit if len(fit) > 1 else possible
    pairs = [(end, other) for end in given for other in fit if other is not end]
    pairs = pairs if given else list(combinations(fit, 2))
    texts = [pair for pair in pairs if pair[0].textual and pair[1].textual]
    if shared := [pair for pair in texts if pair[0].overlap(pair[1])]:
        most = max(one.overlap(other) for one, other in shared)
        return [(one, other) for one, other in shared if 4 * one.overlap(other) > most]
    bare = len(columns) <= 3 and columns[0].heading is None and pairs and set(pairs[0]) == set(columns[:2])
    if texts == pairs[:1] or (bare and (not columns[-1].textual or columns[0].overlap(columns[1]))):
        return pairs[:1]
    return sorted(pairs, key=lambda pair: (-pair[0].overlap(pair[1]), pair not in texts))


def could_hold_names(column: Column, columns: list[Column]) -> bool:
    # A path's first column counts the rows too, but then only an end and a weight follow it.
    numbering = column.at == 0 and column.counts_rows and sum(other.numeric for other in columns) > 3
    index = column.says(words.ROW_NUMBER) and column.distinct
    measure = column.numeric and column.says(words.ANY_MEASURE, words.ATTRIBUTE, words.GRAPH)
    return not (numbering or index or measure or column.fractional or column.dated)
