"""Which counts can follow the pairs that met, and the refusal of one that is too large to do otherwise."""

from collections.abc import Iterator
from contextlib import contextmanager

from tallytree.elections.ballots import Ballots
from tallytree.elections.count import tally as tallies
from tallytree.elections.method_table import METHODS
from tallytree.elections.options import Rules
from tallytree.errors import LimitError

# Each keeps something for every candidate, or for every pair of them.
_NEVER_SPARSE = ("matrices", "resamples", "default_option")


@contextmanager
def within_limits(tally: tallies.Tally, rules: Rules) -> Iterator[None]:
    """Refuses at once what is too large for matrices and cannot do without. Any refusal of a matrix within
    the block also names the options that would make the count sparse."""
    changes = dict(obstacles(tally, rules))
    try:
        if changes or not tally.is_sparse:
            tally.check_matrix_limit()
        if rules.matrices and tally.is_sparse:
            tally.matrix_type()
        yield
    except LimitError as refusal:
        if not changes or refusal.option or tally.size <= tallies.KEPT_CANDIDATES:
            raise
        option, choices = next(iter(changes.items()))
        steps = [
            f"set {name}={' or '.join(values)}" if values else f"leave {name} unset"
            for name, values in changes.items()
        ]
        remedy = f"to count only the pairs that met, {', and '.join(steps)}"
        raise LimitError(refusal.cause, None, option, choices, remedy) from None


def check_matrices(tally: tallies.Tally) -> None:
    """Refuses the download of a matrix that is too large."""
    try:
        tally.matrix_type()
    except LimitError as refusal:
        others = "; ranking.csv, report.html and why need none" * tally.is_sparse
        raise LimitError(f"the matrices cannot be made: {refusal.cause}{others}") from None


def obstacles(tally: tallies.Tally, rules: Rules) -> Iterator[tuple[str, list[str]]]:
    """Each option that stands in the way, with the values that would not."""
    if not isinstance(tally.election, Ballots):
        return
    if not METHODS[rules.method].can_be_sparse:
        yield "method", [method.name for method in METHODS.values() if method.can_be_sparse]
    if tally.unranked != "ignored":
        yield "unranked", ["ignored"]
    yield from ((option, []) for option in _NEVER_SPARSE if getattr(rules, option))
