"""The kinds of input that the benchmarks generate."""

from typing import Literal

BallotShape = Literal["random", "agreeing", "tied", "short"]
Family = Literal["random_local", "rmat", "grid", "star", "path"]
Weights = Literal["random", "equal", "sorted"]

PBBS_FAMILIES: tuple[Family, ...] = ("random_local", "rmat", "grid")
PointShape = Literal["uniform", "blobs", "tight", "lines", "profiles"]
