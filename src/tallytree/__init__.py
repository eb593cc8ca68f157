"""Exact Schulze rankings and minimum spanning trees, on a GPU or a CPU.

>>> import tallytree as tt
>>> tt.rank(tt.read_ballots("examples/lunch.txt")).winners
['Curry']
>>> tt.spanning_tree(tt.read_graph("examples/cables.csv")).total_weight
545

The examples in all docstrings take `tt` for tallytree and `np` for NumPy, and run in the root of a clone.
Names load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tallytree.client import Client as Client
    from tallytree.client import ServiceError as ServiceError
    from tallytree.elections.api import rank as rank
    from tallytree.elections.api import schulze as schulze
    from tallytree.elections.api import strongest_paths as strongest_paths
    from tallytree.elections.ballots import Ballots as Ballots
    from tallytree.elections.meetings.meeting import Meeting as Meeting
    from tallytree.elections.meetings.meeting import rank_questions as rank_questions
    from tallytree.elections.pairwise import Pairwise as Pairwise
    from tallytree.elections.read import read_ballots as read_ballots
    from tallytree.elections.result import ElectionResult as ElectionResult
    from tallytree.errors import BackendError as BackendError
    from tallytree.errors import InputError as InputError
    from tallytree.graphs.api import spanning_tree as spanning_tree
    from tallytree.graphs.graph import Graph as Graph
    from tallytree.graphs.hdbscan import HDBSCAN as HDBSCAN
    from tallytree.graphs.points import Points as Points
    from tallytree.graphs.read import read_graph as read_graph
    from tallytree.graphs.tree import SpanningTree as SpanningTree

__version__ = "0.1.0"

_HOMES = {
    "BackendError": "errors",
    "Ballots": "elections.ballots",
    "Client": "client",
    "ElectionResult": "elections.result",
    "Graph": "graphs.graph",
    "HDBSCAN": "graphs.hdbscan",
    "InputError": "errors",
    "Meeting": "elections.meetings.meeting",
    "Pairwise": "elections.pairwise",
    "Points": "graphs.points",
    "ServiceError": "client",
    "SpanningTree": "graphs.tree",
    "rank": "elections.api",
    "rank_questions": "elections.meetings.meeting",
    "read_ballots": "elections.read",
    "read_graph": "graphs.read",
    "schulze": "elections.api",
    "spanning_tree": "graphs.api",
    "strongest_paths": "elections.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tallytree' has no attribute {name!r}")
    return getattr(import_module(f"tallytree.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*_HOMES, "__version__"])
