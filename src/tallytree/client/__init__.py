"""A client of the HTTP service. It loads neither the kernels nor the readers."""

from numbers import Real
from typing import Self

import httpx

from tallytree.arguments import check_type, wrong_type
from tallytree.client.connection import Connection
from tallytree.client.job import Job, Jobs
from tallytree.client.replies import JobSummary, ServiceError
from tallytree.client.uploads import pack_election, pack_graph
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.meetings.queries import CONTESTS
from tallytree.elections.queries import QUERIES as ELECTION_QUERIES
from tallytree.elections.report import ElectionReport
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.queries import QUERIES as TREE_QUERIES
from tallytree.graphs.report import TreeReport
from tallytree.progress import Listener

__all__ = ["Client", "Job", "JobSummary", "Jobs", "ServiceError"]


class Client:
    """A connection to a tallytree service.

    Args:
        url: The service's address, with any path prefix.
        key: An API key, where the service has keys.
        progress: A function that is called with each stage's name and the fraction done, from 0 to 1.
        retries: How often a request is tried again after a lost connection or a busy service.

    Attributes:
        elections: Submits, finds and lists elections.
        spanning_trees: The same for spanning trees.

    >>> with tt.Client("http://localhost:8000") as client:
    ...     client.elections.submit("examples/lunch.txt").wait().winners
    ['Curry']
    """

    def __init__(
        self, url: str, key: str | None = None, *, progress: Listener | None = None, retries: int = 8
    ) -> None:
        check_type(url, str | httpx.URL, "url", "a server's address, such as http://localhost:8000")
        check_type(key, str | None, "key", "text")
        check_type(retries, Real, "retries", "a whole number")
        if not (progress is None or callable(progress)):
            raise wrong_type(progress, "progress", "a function of the stage and the fraction")
        self._connection = Connection(url, key, progress, retries)
        self.elections = Jobs(
            self._connection,
            "/v1/elections",
            ElectionReport,
            (CONTESTS, *ELECTION_QUERIES),
            pack_election,
            BallotOptions,
        )
        self.spanning_trees = Jobs(
            self._connection, "/v1/spanning-trees", TreeReport, TREE_QUERIES, pack_graph, GraphOptions
        )

    def close(self) -> None:
        """Close the connections. A `with` block does this at its end. Jobs go on running.

        >>> client = tt.Client("http://localhost:8000")
        >>> client.close()
        """
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
