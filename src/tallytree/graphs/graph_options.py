"""How a graph file is read."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal

from pydantic import Field

from tallytree.options import FileOptions, layout_roles, table_dependents, value_labels

Metric = Literal["euclidean", "haversine", "manhattan", "cosine", "hamming"]

_LONGEST_LISTED = 20  # columns in a row; more are written as a range

MATRIX_LAYOUTS = ("distances", "adjacency")
# For each layout, the roles that a column can have, with the option that gives each. The others have none.
ROLES = {
    "edges": {role: role for role in ("source", "target", "weight", "required")} | {"graph": "graph_column"},
    "points": {"name": "label", "coordinate": "coordinates", "required": "required"},
}


class GraphOptions(FileOptions):
    dependents = table_dependents(
        ["source", "target", "weight", "required", "graph_column", "label", "coordinates"], "metric"
    ) | {"layer": ["layout", "weight", "required", "label", "metric", "sites"]}

    layout: Literal["edges", "distances", "adjacency", "points", "neighbours"] | None = Field(
        None,
        title="The table has",
        description="What a table holds. In a matrix of distances 0 is an edge, and in adjacency it is none.",
        json_schema_extra=value_labels(
            edges="A row for each edge",
            distances="A matrix of distances",
            adjacency="A matrix in which 0 is no edge",
            points="A row for each point",
            neighbours="A row for each vertex, with its neighbours",
        )
        | layout_roles(ROLES),
    )
    layer: list[str] = Field(
        [],
        title="Layers of the map",
        description="The layer to read, where a map has several. Two or more are read as one map.",
    )
    source: str | None = Field(
        None, title="Column of one end", description="The column that holds one end of each edge."
    )
    target: str | None = Field(
        None, title="Column of the other end", description="The column that holds the other end."
    )
    weight: str | None = Field(
        None,
        title="Column of weights",
        description="The column or attribute that holds the weights; none makes all 1.",
    )
    required: str | None = Field(
        None,
        title="Column of edges already built",
        description="The column or attribute that marks, with yes or no, the edges that must stay, "
        "or the places that are joined already.",
    )
    sites: list[str] = Field(
        [],
        title="Sites to join",
        description="The vertices that must be joined; others are used only where they help. "
        "points takes a map's points, and none joins all vertices.",
    )
    graph_column: str | None = Field(
        None,
        title="Column of graphs",
        description="The column that says which graph each edge is in; none makes all one graph. "
        "Equal names in two graphs are two vertices.",
    )
    ignore_case: bool | None = Field(
        None,
        title="Names that differ only in case",
        description="Whether names that differ only in case, spacing or a final stop are one vertex.",
        json_schema_extra=value_labels(true="Are one vertex", false="Are different vertices"),
    )
    metric: Metric | None = Field(
        None,
        title="Distance",
        description="The distance between points. By default haversine for places, else euclidean.",
        json_schema_extra=value_labels(
            euclidean="Straight line", haversine="Kilometres on the globe", hamming="Columns that differ"
        ),
    )
    missing: list[str] = Field(
        [],
        title="More marks for a missing call",
        description="Under hamming, more texts that mean a missing call. "
        "With none, 0 and the usual marks do not. In a matrix, numbers that mean no edge.",
    )
    label: str | None = Field(
        None, title="Column of names", description="The column that names the points; none numbers them."
    )
    coordinates: list[str] = Field(
        [],
        title="Columns of coordinates",
        description="The columns that hold the points' coordinates; for haversine, latitude first. "
        "FIRST..LAST stands for those two and all between.",
    )

    @property
    def unweighted(self) -> bool:
        return (self.weight or "").strip().lower() == "none"

    @property
    def names_graphs(self) -> bool:
        return (self.graph_column or "none").strip().lower() != "none"

    @property
    def asks_for_points(self) -> bool:
        calls = self.missing and self.layout not in MATRIX_LAYOUTS
        return self.layout == "points" or bool(self.metric or self.label or self.coordinates or calls)


def in_ranges(columns: list[str], chosen: Iterable[int]) -> list[str]:
    """A value of `coordinates` that can be typed, though there be thousands of loci."""
    runs = groupby(enumerate(chosen), lambda pair: pair[1] - pair[0])
    named = ([columns[at] for _, at in run] for _, run in runs)
    return [n for run in named for n in (run if len(run) <= _LONGEST_LISTED else [f"{run[0]}..{run[-1]}"])]


def without_ranges(columns: list[str], given: Iterable[str]) -> list[str]:
    """A column's own name may hold two stops, as R's often do, and is then no range."""
    places = {name: at for at, name in enumerate(columns)}

    def spanned(text: str) -> list[str]:
        for at in range(len(text)) if ".." in text and text not in places else ():
            first, last = places.get(text[:at], len(columns)), places.get(text[at + 2 :], -1)
            if text[at : at + 2] == ".." and first <= last:
                return columns[first : last + 1]
        return [text]

    return [name for text in given for name in spanned(text)]
