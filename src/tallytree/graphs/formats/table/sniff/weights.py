"""Which column of a table, or which attribute of a network's edges, holds the weights."""

import re
from collections.abc import Callable, Collection, Mapping

from tallytree.errors import listed, quoted
from tallytree.graphs.formats.table.sniff import words
from tallytree.io.numbers import is_number
from tallytree.io.plan import unclear
from tallytree.io.reading import Findings

# A number with a unit or a currency still marks its column as the weights, and is then refused.
_AMOUNT = re.compile(r"[^\w\s]? ?-?\d[\d.,' ]*\D{0,6}|nan", re.IGNORECASE)
_WITH_A_UNIT = r"(edge )?\w+( (in )?\w{1,3})?"


def holds_numbers(cells: list[str]) -> bool:
    return 2 * sum(is_number(cell) or bool(_AMOUNT.fullmatch(cell)) for cell in cells) >= len(cells) > 0


def weight_among(
    headers: Mapping[int, str],
    numeric: list[int],
    key: Callable[[int], str],
    findings: Findings,
    numbering: Collection[int] = (),
) -> int | None:
    """Settles `weight`. `key` gives what it calls a column, and those in `numbering` count the rows."""

    def saying(pattern: str) -> list[int]:
        return [column for column, header in headers.items() if words.says(header, pattern)]

    unlikely = {
        *saying(words.NO_WEIGHT),
        *set(numbering).difference(saying(words.MEASURE), saying(words.OTHER_MEASURE)),
    }
    numbers = [column for column in numeric if column not in unlikely]
    measures = [column for column in saying(words.MEASURE) if column in numbers or not numbers]
    weights = saying(f"{words.WEIGHT} .*")
    # "weight_kg" and "length_km" measure the edge, and "weight_limit" something else.
    plain = [column for column in measures if column in saying(_WITH_A_UNIT)]
    rivals = [column for column in saying(words.OTHER_MEASURE) if column in numbers]
    likeliest = (
        saying(words.WEIGHT) or [c for c in plain if c in weights] or (weights and (plain or weights)[:1])
    )
    likeliest = likeliest or sorted({*measures, *rivals} if measures else numbers)
    choices = [*map(key, sorted({*numbers, *likeliest})), "none"]
    if len(likeliest) > 1:
        raise unclear("it is not clear which column holds the weights", "weight", choices)
    weight = likeliest[0] if likeliest else None
    findings.plan["weight"] = "none" if weight is None else key(weight)
    if weight is None and (others := [key(c) for c in numeric if not words.says(headers[c], words.ID)]):
        text = f"Every edge was given the weight 1. If {listed(others)} holds the weights, set weight."
        findings.assume("weight", "none", [*others, "none"], text)
    elif weight is not None and len(choices) > 2 and weight not in saying(words.WEIGHT):
        text = (
            f"{quoted(key(weight))} was taken as the weight, of several columns of numbers. "
            "For another, set weight."
        )
        findings.assume("weight", key(weight), choices, text)
    return weight
