"""The colours of clusters, and of the values in the column that `colour_by` names."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from matplotlib.colors import to_hex, to_rgb
from numpy.typing import NDArray

from tallytree.graphs.cut import COLOURS, FAINT, Cut
from tallytree.graphs.pictures.canvas import shown
from tallytree.graphs.pictures.layouts import Positions

Colours = NDArray[np.str_]

_OF_VALUES = (
    *("#1f4e9c", "#e8710a", "#2a9d4b", "#d3222a", "#8e5bc7", "#f5d033"),
    *("#25c2d6", "#f08fc0", "#7b4a2d", "#a8d44f", "#222222", "#a9bcf5"),
)
_OTHERS, _EMPTY, _EMPTY_LINE = "#b5b5b5", "#ffffff", "#dddddd"
_TINT = 0.22


class Categories(NamedTuple):
    column: str
    codes: NDArray[np.int64]  # by vertex, or by the tree's edge
    legend: list[tuple[str, str]]  # by code: its colour and its words
    by_edge: bool

    @classmethod
    def of(cls, column: str, cells: pa.Array, by_edge: bool) -> "Categories":
        """The commonest values get a colour each, in their natural order. The rest share one."""
        coded = cells.dictionary_encode()
        indices = coded.indices.to_numpy()
        counts = np.bincount(indices, minlength=len(coded.dictionary))
        empty = coded.dictionary.index("").as_py()
        ranked = np.argsort(-counts, kind="stable")
        own, rest = np.split(ranked[ranked != empty], [len(_OF_VALUES)])
        texts = dict(zip(own.tolist(), coded.dictionary.take(own).to_pylist(), strict=True))
        order = sorted(texts, key=lambda value: _natural(texts[value]))
        names = shown([texts[at] for at in order])
        entries = [([at], colour, name) for at, colour, name in zip(order, _OF_VALUES, names, strict=False)]
        entries += [(rest.tolist(), _OTHERS, "other values")] * bool(len(rest))
        entries += [([empty], _EMPTY_LINE if by_edge else _EMPTY, "not given")] * (empty >= 0)
        codes = np.empty(len(counts), np.int64)
        for code, (values, _, _) in enumerate(entries):
            codes[values] = code
        legend = [(colour, f"{words} ({counts[values].sum():,})") for values, colour, words in entries]
        return cls(shown([column])[0], codes[indices], legend, by_edge)

    @property
    def palette(self) -> Colours:
        return np.array([colour for colour, _ in self.legend])


def _natural(text: str) -> list[tuple[int, str]]:
    """Ward 9 comes before ward 10."""
    parts = re.split("([0-9]+)", text.casefold())
    return [(len(part.lstrip("0")) if at % 2 else 0, part.lstrip("0")) for at, part in enumerate(parts)]


def cluster_colours(
    clusters: Cut, labels: NDArray[np.int64], parents: NDArray[np.int32], places: Positions
) -> Colours:
    """By dot. The largest clusters have their own. Any other takes the one that lies furthest from it,
    among those that no cluster next to it in the tree has. Lone vertices and noise do not part neighbours."""
    colours = clusters.colours(labels)
    dots = np.flatnonzero(colours != FAINT)
    found, numbers = np.unique(labels[dots], return_inverse=True)
    middles = np.zeros(len(found), complex)
    np.add.at(middles, numbers, places[dots] @ (1, 1j) / np.bincount(numbers)[numbers])
    above = np.full(len(labels), -1)  # the nearest coloured cluster on the way to the root
    above[dots] = numbers
    neighbours: list[list[int]] = [[] for _ in found]
    for dot in range(len(labels) - 1, -1, -1):
        own, other = above[dot], above[parents[dot]]
        if own < 0:
            above[dot] = other
        elif own != other >= 0:
            neighbours[own].append(other)
            neighbours[other].append(own)
    chosen = np.where(found < len(COLOURS), found, -1)
    distances = np.full((len(COLOURS), len(found)), np.inf)  # from each colour to each cluster
    # From the root down, a cluster has few neighbours whose colour is already chosen.
    for number in dict.fromkeys([*np.flatnonzero(chosen >= 0).tolist(), *numbers[::-1].tolist()]):
        if chosen[number] < 0:
            is_taken = np.isin(np.arange(len(COLOURS)), chosen[neighbours[number]])
            chosen[number] = np.where(is_taken, -1, distances[:, number]).argmax()
        own_distances = distances[chosen[number]]
        np.minimum(own_distances, np.abs(middles - middles[number]), out=own_distances)
    colours[dots] = np.array(COLOURS)[chosen[numbers]]
    return colours


def pale(colours: Colours) -> Colours:
    distinct, at = np.unique(colours, return_inverse=True)
    tints = [to_hex(tuple(1 - _TINT * (1 - part) for part in to_rgb(colour))) for colour in distinct]  # type: ignore[arg-type]
    return np.array(tints, np.str_)[at]
