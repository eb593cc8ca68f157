"""The arguments of a `Graph`, from a NetworkX graph."""

from collections import Counter
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from tallytree.errors import InputError, listed, quoted


class Network(NamedTuple):
    """NetworkX's own nodes and attributes, which may be any objects, for the way back."""

    graph: Any
    nodes: list[Any]
    edges: list[tuple[Any, Any, dict[str, Any]]]


def read_network(network: Any, weight: str | None, required: str | None) -> tuple[dict[str, Any], Network]:
    if not hasattr(network, "is_multigraph"):
        raise InputError(f"from_networkx needs a NetworkX graph, not {type(network).__name__}")
    numbers = {node: number for number, node in enumerate(network)}
    names = list(map(str, numbers))
    for name, _ in filter(lambda seen: seen[1] > 1, Counter(names).most_common(1)):
        raise InputError(f"two nodes are both written {quoted(name)}; give each a name of its own")
    edges = list(network.edges(data=True))
    keys = dict.fromkeys(key for _, _, values in edges for key in values)
    if weight == "weight" and not keys:
        weight = None
    for option, key in (("weight", weight), ("required", required)):
        if edges and key is not None and key not in keys:
            cause = f"no edge has the attribute {quoted(key)}; they have {listed(keys) or 'none'}"
            raise InputError(f"{cause}. Name one as {option}, or pass {option}=None", option=option)
    weights = _values(edges, weight, None, "a number") if weight in keys else None
    marks = _values(edges, required, False, "True or False") if required else None
    placed = [place for _, place in network.nodes(data="pos") if np.shape(place) == (2,)]
    return {
        "sources": [numbers[source] for source, _, _ in edges],
        "targets": [numbers[target] for _, target, _ in edges],
        "weights": weights,
        "names": names,
        "required": marks,
        "positions": placed if placed and len(placed) == len(names) else None,
    }, Network(network, list(numbers), edges)


def _values(edges: list[Any], key: str | None, default: object, expected: str) -> list[Any]:
    values = [attributes.get(key, default) for _, _, attributes in edges]
    for (source, target, _), value in zip(edges, values, strict=True):
        if not isinstance(value, Real | np.bool_) or value != value:
            found = f"no {quoted(key)}" if value is None else f"the {key} {quoted(value)}"
            edge = f"the edge from {quoted(source)} to {quoted(target)}"
            raise InputError(f"{edge} has {found}; it needs {expected}")
    return values
