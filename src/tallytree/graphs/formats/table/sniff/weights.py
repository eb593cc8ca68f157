"""Which column of a table, or which attribute of a network's edges, holds the weights."""

from collections.abc import Collection

from tallytree.errors import listed, quoted
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.formats.table.sniff.columns import Column, keys
from tallytree.io.plan import unclear
from tallytree.io.reading import Findings


def weight_among(
    columns: list[Column], findings: Findings, numbering: Collection[Column] = ()
) -> Column | None:
    """Settles `weight`: the column with the likeliest name for it, or else the one column of numbers."""
    possible = [column for column in columns if column.numeric and not column.says(words.ID)]
    numbers = [column for column in possible if not column.says(words.ATTRIBUTE, "(.* )?label")]
    numbers = [column for column in numbers if column not in numbering or column.says(words.ANY_MEASURE)]
    # Text under such a name is a faulty weight, which the reader refuses with its line.
    faulty = [c for c in columns if not c.numeric and c.says(words.WEIGHT if numbers else words.MEASURE)]
    named = ([column for column in numbers + faulty if column.says(name)] for name in words.WEIGHTS)
    likeliest = next(filter(None, named), numbers)
    choices = [*keys(numbers + faulty), "none"]
    if len(likeliest) > 1:
        raise unclear("it is not clear which column holds the weights", "weight", choices)
    if not likeliest:
        findings.plan["weight"] = "none"
        if others := keys(possible or [c for c in columns if c.heading is None and c.cells]):
            text = f"Every edge was given the weight 1. If {listed(others)} holds the weights, set weight."
            findings.assume("weight", "none", [*others, "none"], text)
        return None
    [weight] = likeliest
    findings.plan["weight"] = weight.key
    if len(numbers) > 1 and not weight.says(words.WEIGHT):
        text = f"Of several columns of numbers, {quoted(weight.key)} was taken as the weight."
        findings.assume("weight", weight.key, choices, f"{text} For another, set weight.")
    return weight
