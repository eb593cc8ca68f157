"""Which column of a table, or which attribute of a network's edges, holds the weights."""

from collections.abc import Collection

from tallytree.errors import quoted
from tallytree.graphs.formats.table.rules import words
from tallytree.io.numbers import DURATION
from tallytree.io.sniff.columns import Column
from tallytree.io.sniff.decision import Proposal, in_doubt

_UNWEIGHTED = Proposal({"weight": "none"}, "Every edge weighs 1.")


def weights_among(columns: list[Column], numbering: Collection[Column] = ()) -> list[Proposal]:
    """The column that is called the weight, or else the only one that measures anything."""
    numbers = [c for c in columns if c.numeric and not c.says(words.ID, words.ATTRIBUTE, "(.* )?label")]
    numbers = [column for column in numbers if column not in numbering or column.says(words.ANY_MEASURE)]
    numbers += [
        c for c in columns if not c.numeric and c.says(words.ANY_MEASURE) and c.holds(f"^(?:{DURATION})$")
    ]
    # Text under such a name is a faulty weight, which the reader refuses with its line.
    faulty = [
        c
        for c in columns
        if c not in numbers and not c.numeric and c.says(words.WEIGHT if numbers else words.MEASURE)
    ]
    possible = numbers + faulty
    named = ([column for column in possible if column.says(name)] for name in words.WEIGHTS)
    likeliest = next(filter(None, named), possible)
    if not likeliest:
        bare = [
            c for c in columns if c.heading is None and c.holds(r"\d") and not c.dated and c not in numbering
        ]
        doubt = "a column beside the ends has digits, and they are no plain weights"
        return in_doubt(doubt, _UNWEIGHTED, *map(_weighing, bare)) if bare else [_UNWEIGHTED]
    rivals = [c for c in possible if c not in likeliest and (c.fractional or c.says(words.ANY_MEASURE))]
    if len(likeliest) == 1 and (likeliest[0].says(words.WEIGHT) or not rivals):
        return [_weighing(likeliest[0])]
    proposals = map(_weighing, dict.fromkeys([*likeliest, *rivals, *possible]))
    return in_doubt("it is not clear which column holds the weights", *proposals, _UNWEIGHTED)


def _weighing(column: Column) -> Proposal:
    return Proposal({"weight": column.key}, f"Column {quoted(column.key)} is the weight.")
