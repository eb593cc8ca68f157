"""What Borůvka's rounds ask of a search among points."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class Neighbours(NamedTuple):
    """For each point, the nearest points that were in other components when it was last searched for.

    They ascend by (key, id), and -1 ends a short list. A key is a length, negated for a maximum tree.
    No point that was outside, and is not listed, has a key below the floor.
    """

    points: NDArray[np.int32]
    keys: NDArray[np.float64]
    floors: NDArray[np.float64]


class Search(Protocol):
    ids: NDArray[np.int32]  # a search may reorder the points: these are their positions in the input
    listed: int  # the longest list that it gives

    def find(
        self,
        queries: NDArray[np.int32],
        component: NDArray[np.int32],
        bounds: NDArray[np.float64],
        found: Neighbours,
    ) -> None:
        """Renew the lists of `queries`. Keys above their component's bound may be left out, and a bound may
        be lowered to a key that was found."""
