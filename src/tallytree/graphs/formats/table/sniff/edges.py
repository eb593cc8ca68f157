"""Which columns of an edge table hold the two ends and the weight."""

import re
from itertools import combinations, pairwise

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.formats.table.sniff.weights import holds_numbers, weight_among
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body
from tallytree.io.numbers import is_number
from tallytree.io.plan import Draft, unclear

_MOST_COMPARED = 12  # columns


def settle_edges(body: Body, draft: Draft[GraphOptions], known: bool = False) -> tuple[int, int]:
    """Gives the ends. `known` says that the format puts them first."""
    draft.settle(layout="edges")
    plan = draft.plan
    if body.width < 2:
        cause = "an edge needs two cells, and this row has one; if the separator was missed, set delimiter"
        raise InputError(cause, body.top[0].line, "delimiter", ["comma", "semicolon", "tab", "pipe", "space"])
    taken = [body.find_optional(plan.weight, "weight"), body.find_optional(plan.required, "required")]
    ends = _ends(body, [column for column in range(body.width) if column not in taken], draft, known)
    draft.settle(source=body.key(ends[0]), target=body.key(ends[1]))
    body.refuse_unread(ends)
    if plan.weight:
        return ends
    others = [column for column in range(body.width) if column not in (*ends, *taken)]
    numbering = [c for c in others[:1] if c < ends[0] and counts_rows(body.sample(c))]  # it counts the edges
    numeric = [column for column in others if holds_numbers(body.sample(column))]
    if body.header:
        headers = {column: body.heading(column) for column in others}
        body.refuse_unread([weight_among(headers, numeric, body.key, draft.findings, numbering)])
        return ends
    others = [column for column in others if body.sample(column) and column not in numbering]
    numeric = [column for column in numeric if column in others]
    if len(others) == 2 and _is_konect(body):  # a time follows the weight
        numeric = others = others[:1]
    if len(numeric) > 1 or numeric[:1] != others[:1]:
        raise unclear(
            "it is not clear which column holds the weights", "weight", [*body.keys(others), "none"]
        )
    draft.settle(weight=body.key(numeric[0]) if numeric else "none")
    return ends


def _ends(body: Body, free: list[int], draft: Draft[GraphOptions], known: bool) -> tuple[int, int]:
    given = {end: body.find(name, end) for end in ("source", "target") if (name := getattr(draft.plan, end))}
    named = [pair for pair in words.named_ends(body.headings) if {*pair} <= {*free}]
    pairs = [] if len(given) == 2 else _finest(body, named) if named else _unnamed_pairs(body, free)
    if len(given) == 1:
        [(end, column)] = given.items()
        partners = [other for pair in pairs if column in pair for other in pair if other != column]
        sharing = [other for other in free if other != column and share_names(body, column, other)]
        partners = partners if named or not sharing else [c for c in partners if c in sharing] or sharing
        pairs = [(column, other) if end == "source" else (other, column) for other in partners]
    if len(given) == 2:
        return given["source"], given["target"]
    if len(pairs) != 1:
        cause = (
            f"it is not clear which columns hold the ends; set source and target among: {listed(body.keys())}"
        )
        raise InputError(cause, option="target" if "source" in given else "source", choices=body.keys())
    ends, numeric = pairs[0], holds_numbers(body.sample(pairs[0][0]))
    rivals = [
        c for c in free[:_MOST_COMPARED] if c not in ends and body.sample(c) and not holds_fractions(body, c)
    ]
    rivals = [
        c
        for c in rivals
        if holds_numbers(body.sample(c)) == numeric and not words.names_a_weight(body.heading(c))
    ]
    if rivals and not (named or known or given or _is_konect(body)):
        text = "The columns {} and {} were taken as each edge's ends. If others are, set source and target."
        choices = body.keys(sorted([*ends, *rivals]))
        draft.assume("source", body.key(ends[0]), choices, text.format(*map(quoted, map(body.name, ends))))
    return ends


def _finest(body: Body, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The first pair, unless another tells its vertices apart, as airports do within countries."""
    if len(pairs) > 1:
        pairs = [pair for pair in pairs if not holds_fractions(body, pair[0])]
    names = [[row.cell(column) for row in body.top for column in pair] for pair in pairs]
    finer = any(len(set(zip(names[0], others, strict=True))) > len(set(names[0])) for others in names[1:])
    return pairs if finer else pairs[:1]


def _unnamed_pairs(body: Body, free: list[int]) -> list[tuple[int, int]]:
    """The two columns that share their names or, failing that, the first two that could hold names."""
    if not body.header:
        numbered = body.width > 3 and len(free) > 2 and counts_rows(body.sample(free[0]))
        return list(pairwise(free))[
            slice(1, 2) if numbered and not share_names(body, *free[:2]) else slice(1)
        ]
    crowded = len(free) > 2
    free = [c for c in free[:_MOST_COMPARED] if body.sample(c) and not words.names_a_weight(body.heading(c))]
    free = [
        c
        for c in free
        if not ((crowded and _is_an_id(body, c)) or (holds_fractions(body, c) and len(body.names) > 2))
    ]
    texts = [column for column in free if not holds_numbers(body.sample(column))]
    columns = texts if len(texts) > 1 else free
    if len(columns) > 2 and columns is free:
        columns = [
            c
            for c in free
            if not words.says(body.heading(c), words.OTHER_MEASURE, "timestamp|date|year|rating")
        ]
    pairs = list(combinations(columns, 2))
    sharing = [pair for pair in pairs if share_names(body, *pair)]
    if len(pairs) < 2 or columns is texts:
        return sharing or pairs
    # Numbers meet by chance, so the first two stand unless others share most of theirs.
    mostly = [pair for pair in sharing if share_names(body, *pair) >= 0.5]
    return (pairs if pairs[0] in sharing or len(mostly) != 1 else mostly)[:1]


def _is_konect(body: Body) -> bool:
    return any(comment.startswith("%") for comment in body.table.comments[:1])


def _is_an_id(body: Body, column: int) -> bool:
    """Whether it is an index or an id of the edges."""
    cells = body.sample(column)
    return words.says(body.heading(column), "(edge )?(id|index|#|no|nr|unnamed 0|)") and len(
        set(cells)
    ) == len(cells)


def share_names(body: Body, one: int, other: int) -> float:
    """The part of their names that two columns have in common, measured by the one that has more."""
    ones, others = set(body.sample(one)), set(body.sample(other))
    return len(ones & others) / max(len(ones), len(others), 1)


def holds_fractions(body: Body, column: int) -> bool:
    cells = body.sample(column)
    return all(map(is_number, cells)) and any(re.search(r"[.,]\d*[1-9]", cell) for cell in cells)


def counts_rows(cells: list[str]) -> bool:
    whole = len(cells) > 2 and all(cell.isascii() and cell.isdecimal() and len(cell) < 19 for cell in cells)
    return whole and all(int(after) == int(before) + 1 for before, after in pairwise(cells))
