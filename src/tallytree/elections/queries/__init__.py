"""What can be asked of a finished election. A module that declares a query also answers it."""

from typing import Any

from tallytree.elections.finished import FinishedElection
from tallytree.elections.queries import analysis, ranking, why
from tallytree.queries import Query

QUERIES: tuple[Query[FinishedElection, Any, Any], ...] = (
    why.QUERY,
    analysis.QUERY,
    ranking.QUERY,
)
