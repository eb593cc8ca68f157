"""The parameters that a tree's queries and downloads share."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal, Self, TypeVar

from pydantic import Field, field_validator, model_validator

from tallytree.errors import InputError, quoted
from tallytree.graphs.report import EDGES_IN_REPORT
from tallytree.options import Options

_LONGEST_PAGE = 100_000
_MOST_THRESHOLDS = 32
_CUTS = ("num_clusters", "threshold", "min_cluster_size")

ClusterSelection = Literal["eom", "leaf"]


class CutOptions(Options):
    """With no option, each component is one cluster."""

    num_clusters: int | None = Field(
        None, title="Clusters", ge=1, description="Cut the tree into this many clusters."
    )
    threshold: int | float | None = Field(
        None, description="Cut the edges that are heavier than this; in a maximum tree, the lighter ones."
    )
    min_cluster_size: int | None = Field(
        None,
        title="Smallest dense cluster",
        ge=2,
        description="Choose clusters of at least this size by density, as HDBSCAN does. Noise is -1.",
    )
    cluster_selection: ClusterSelection | None = Field(
        None,
        description="With min_cluster_size: eom, the default, takes the most stable, and leaf the smallest.",
    )
    cluster_selection_epsilon: float | None = Field(
        None,
        ge=0,
        allow_inf_nan=False,
        description="With min_cluster_size: clusters that are closer than this stay together.",
    )
    allow_single_cluster: bool = Field(
        False, description="With min_cluster_size: the densest part of the whole may be the only cluster."
    )

    @property
    def asked(self) -> bool:
        return any(getattr(self, name) is not None for name in _CUTS)

    @field_validator("threshold", mode="before")
    @classmethod
    def _finite(cls, value: Any) -> int | float | None:
        """Integers stay exact, NumPy's too."""
        if value is None:
            return None
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                with suppress(ValueError):
                    return int(str(value))
                return number
        raise ValueError("it must be a finite number")

    @model_validator(mode="after")
    def _one_cut(self) -> Self:
        if len(given := [name for name in _CUTS if getattr(self, name) is not None]) > 1:
            raise ValueError(f"{' and '.join(given)} each decide the cut; give only one")
        for name in ("cluster_selection", "cluster_selection_epsilon", "allow_single_cluster"):
            if getattr(self, name) and self.min_cluster_size is None:
                raise ValueError(f"{name} has no use without min_cluster_size")
        return self


OneCut = TypeVar("OneCut", bound=CutOptions)


class ColumnOptions(CutOptions):
    """The cuts of a table of clusters, which has a column for each."""

    threshold: list[int | float] | None = Field(  # type: ignore[assignment]
        None,
        max_length=_MOST_THRESHOLDS,
        description=f"{CutOptions.model_fields['threshold'].description} Each gives a column of clusters.",
    )

    @field_validator("threshold", mode="before")
    @classmethod
    def _finite(cls, value: Any) -> Any:
        several = (
            isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "shape", None) != ()
        )
        given = list(value) if several else [value]
        if lists := [each for each in given if isinstance(each, str) and "," in each]:
            remedy = "write decimals with a point, and repeat threshold for several"
            raise InputError(f"{quoted(lists[0])} is no number", option="threshold", remedy=remedy)
        numbers = map(CutOptions._finite, given)
        return list(dict.fromkeys(each for each in numbers if each is not None)) or None

    def each(self, model: type[OneCut]) -> list[OneCut]:
        """As options that have one threshold at most."""
        rest = self.model_dump(include=set(model.model_fields) - {"threshold"}, exclude_unset=True)
        return [model(**rest, threshold=each) for each in self.threshold or ()] or [model(**rest)]


class PictureOptions(CutOptions):
    with_weights: bool = Field(
        False,
        title="Show the weights",
        description="Write each edge's weight beside it, if the tree is small.",
    )
    colour_by: str | None = Field(
        None,
        title="Colour by",
        description="Colour the dots by this column, with a legend. A column of edges colours the lines.",
        coerce_numbers_to_str=True,
    )
    highlight: str | None = Field(
        None, title="Find", description="Ring the vertex of this name.", coerce_numbers_to_str=True
    )
    chosen_only: bool = Field(
        False,
        title="Only what is chosen",
        description="With sites, do not draw the edges or points left out.",
    )


class RowOptions(Options):
    with_coordinates: bool = Field(
        False, title="Add the ends’ coordinates", description="Add the coordinates of each edge's two ends."
    )


class SaveOptions(PictureOptions, RowOptions):
    """All that any download of a tree takes."""


class Page(Options):
    offset: int = Field(0, ge=0, description="How many rows to skip.")
    limit: int = Field(EDGES_IN_REPORT, ge=0, le=_LONGEST_PAGE, description="The most rows to give.")
