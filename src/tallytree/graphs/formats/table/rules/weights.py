"""Which column of a table, or which attribute of a network's edges, holds the weights."""

from tallytree.errors import quoted
from tallytree.graphs.formats.table.rules import words
from tallytree.io.sniff.columns import Column
from tallytree.io.sniff.decision import Proposal, in_doubt
from tallytree.io.tables.numbers import DURATION, is_number

_UNWEIGHTED = Proposal({"weight": "none"}, "Every edge weighs 1.")


def weights_among(columns: list[Column]) -> list[Proposal]:
    """The column that is called the weight, or else the only one that measures anything."""
    columns = [
        column for column in columns if not column.says(words.ID, words.ATTRIBUTE, words.GRAPH, "edge|link")
    ]
    times = [column for column in columns if column.holds(f"^(?:{DURATION})$")]
    numbers = [column for column in columns if column.numeric and not column.says(words.NAME, words.PLACE)]
    numbers += [column for column in times if column.says(words.ANY_MEASURE)]
    # Text under such a name is a faulty weight, which the reader refuses with its line.
    faulty = [words.WEIGHT] if numbers else [words.MEASURE, words.LENGTH]
    possible = [column for column in columns if column in numbers or column.says(*faulty)]
    if not possible:
        unexplained = [column for column in columns if column in times or _may_weigh(column)]
        proposals = [*map(_weighing, unexplained[:5]), _UNWEIGHTED]
        return in_doubt("it is not clear if the edges have weights", *proposals) if unexplained else proposals
    named = [column for column in possible if column.says(words.WEIGHT)]
    measures = [column for column in possible if column.says(words.ANY_MEASURE, words.LENGTH)]
    likely = named or [column for column in possible if column in measures or column.fractional]
    if len(possible) == 1 or (len(likely) == 1 and measures):
        return [_weighing((likely or possible)[0])]
    ranked = sorted(possible, key=lambda c: (not c.says(words.LENGTH), c not in measures, c not in likely))
    return in_doubt("it is not clear which column holds the weights", *map(_weighing, ranked), _UNWEIGHTED)


def _may_weigh(column: Column) -> bool:
    """Whether it has some numbers, or digits where a weight would stand. An empty one may have them later."""
    digits = column.holds(r"\d") and not column.dated
    if digits and (column.heading is None or column.says(words.ANY_MEASURE)):
        return True
    return any(map(is_number, column.cells)) or not (column.cells or column.says(words.NAME))


def _weighing(column: Column) -> Proposal:
    return Proposal({"weight": column.key}, f"Column {quoted(column.key)} is the weight.")
