"""From an election and its rules to a result."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.candidates import position_of
from tallytree.elections.count.methods import seconds_of
from tallytree.elections.count.outcome import Outcome, decide
from tallytree.elections.count.sparse import check_matrices, within_limits
from tallytree.elections.count.tally import KEPT_CANDIDATES, Tally
from tallytree.elections.method_table import METHODS, rivals_of
from tallytree.elections.options import ElectionOptions, Rules, Strength, Unranked
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.queries import intervals
from tallytree.elections.queries.sparsity import sparse_ballots, sparse_battles
from tallytree.elections.read import election_in, read_ballots
from tallytree.elections.result import RECOUNTED_CANDIDATES, ElectionResult
from tallytree.errors import InputError, Message, Setting
from tallytree.io.source import File, Source
from tallytree.kernels.backend import Backend
from tallytree.kernels.jit import always_compile
from tallytree.kernels.schulze.marks import are_strict
from tallytree.keywords import RankKeywords, SchulzeKeywords
from tallytree.limits import limits
from tallytree.options import BackendChoice, BackendOptions, lists_options
from tallytree.progress import stage

# The count itself and the other rules, of which only one tallies again.
_COUNTS_IN_ANALYSIS = 3


@lists_options(Rules)
def schulze(
    ballots: Ballots | Pairwise,
    strength: Strength | None = None,
    backend: BackendChoice = "auto",
    *,
    unranked: Unranked | None = None,
    **rules: Unpack[SchulzeKeywords],
) -> ElectionResult:
    """Rank the candidates by the Schulze method. It takes the same rules as `rank`.

    Args:
        ballots: From `read_ballots`, `Ballots.from_ranks` or `Pairwise`.
        strength: How a defeat is measured. By default `winning_votes`, or under Debian's procedure
            `winning_then_losing`.
        backend: `auto`, `cuda` or `cpu`. All give the same result.
        unranked: Whether those whom a ballot leaves out come `last` on it, or are `ignored`.
        **rules: The other rules of the count, such as `seats` and `exclude`.

    >>> tt.schulze(tt.read_ballots("examples/lunch.txt"), strength="margin").ranking
    [['Curry'], ['Soup', 'Noodles'], ['Tacos']]
    """
    named = {
        name: value for name, value in (("strength", strength), ("unranked", unranked)) if value is not None
    }
    return _counted(ballots, {"method": "schulze", "backend": backend, **named, **rules})


def _counted(ballots: Ballots | Pairwise, rules: Mapping[str, object]) -> ElectionResult:
    if not isinstance(ballots, Ballots | Pairwise):
        raise InputError(
            f"schulze takes Ballots or Pairwise, not {type(ballots).__name__}; pass read_ballots(it) for "
            "a file or a frame, Ballots.from_ranks(it) for an array of ranks, or Pairwise(it) for "
            "head-to-head counts"
        )
    return count_election(ballots, ElectionOptions.part_of(Rules.parse(rules)), {})


@lists_options(Rules)
def rank(
    election: Ballots | Pairwise, method: str | None = None, **rules: Unpack[RankKeywords]
) -> ElectionResult:
    """Rank the candidates by any method.

    Args:
        election: From `read_ballots`, `Ballots.from_ranks` or `Pairwise`.
        method: How to count, such as `ranked_pairs`, `instant_runoff`, `bradley_terry` or `meek_stv`.
            By default `schulze`, unless the file is a download of ballots that names its own rules.
        **rules: The other rules of the count, such as `seats`, `exclude` and `resamples`.

    >>> tt.rank(tt.read_ballots("examples/lunch.txt")).winners
    ['Curry']
    >>> scores = tt.rank(tt.read_ballots("examples/battles.csv"), "bradley_terry").scores
    >>> round(scores["falcon-large"])
    1156
    """
    return _counted(election, rules if method is None else {"method": method, **rules})


def strongest_paths(matrix: ArrayLike | Pairwise, backend: BackendChoice = "auto") -> NDArray[Any]:
    """The strength of the strongest path between each two candidates, in winning votes.

    Args:
        matrix: Head-to-head counts: `matrix[i, j]` voters prefer candidate i to candidate j.
        backend: `auto`, `cuda` or `cpu`. All give the same result.

    Returns:
        An array with 0 on the diagonal. It has the same integer type, or floats where the counts have
        decimals. For a frame, its rows and columns are in the order of the frame's columns.

    >>> tt.strongest_paths([[0, 6, 4], [3, 0, 7], [5, 2, 0]]).tolist()
    [[0, 6, 6], [5, 0, 7], [5, 5, 0]]
    """
    chosen = BackendOptions.parse({"backend": backend}).backend
    pairwise = matrix if isinstance(matrix, Pairwise) else Pairwise(matrix)
    return Tally(pairwise, "winning_votes", "last", chosen).strongest_paths(pairwise.matrix.dtype)


def read_election(file: File, options: ElectionOptions, timings: dict[str, float]) -> Ballots | Pairwise:
    """Without the file's hash, since a job keeps its upload and can hash that if a report needs it."""
    given = BallotOptions.part_of(options)
    with stage("read", timings):
        source = Source(file, given)
        source.name = given.filename  # the stored upload's own name means nothing
        return election_in(source, given)


def run_election(file: File, options: ElectionOptions, wants_matrices: bool = False) -> ElectionResult:
    """A whole job, from file to result. If matrices are wanted and cannot be had, nothing is counted."""
    timings: dict[str, float] = {}
    with stage("read", timings):
        election = read_ballots(file, **BallotOptions.part_of(options).model_dump())
    if wants_matrices:
        check_matrices(tally_of(election, options, {})[0])
    return count_election(election, options, timings)


def count_election(
    election: Ballots | Pairwise,
    options: ElectionOptions,
    timings: dict[str, float],
    known: Callable[[Tally], Outcome] | None = None,
    again: bool = False,
) -> ElectionResult:
    """`known` gives the method's order, where that was counted already.

    `again` takes the options as they are, since a stored result has them, perhaps from an earlier release.
    """
    given, options = options, options if again else _with_own_rules(election, options)
    if options.unranked == "last" and isinstance(election, Ballots) and election.are_battles and not again:
        cause = "a battle says nothing about those who were not in it, so they cannot come last"
        raise InputError(cause, option="unranked", choices=["ignored"], remedy="leave unranked unset")
    tally, applied = tally_of(election, options, timings)
    with within_limits(tally, applied):
        outcome, method = decide(tally, applied, known and known(tally)), METHODS[options.method]
    advice = [*_about_own_rules(election, given, options), *sparse_battles(tally, method)]
    if isinstance(election, Ballots) and not (options.unranked or election.unranked):
        advice += sparse_ballots(tally, method)
    found = None
    if options.resamples:
        advice += [intervals.AS_BATTLES] * isinstance(election, Pairwise)
        found = intervals.intervals(tally, applied, outcome.tiers)
    return ElectionResult(tally, outcome, applied, found, tuple(advice))


def _with_own_rules(election: Ballots | Pairwise, options: ElectionOptions) -> ElectionOptions:
    return options.with_rules_of_the_file(election.reading.rules if election.reading else {})


def _about_own_rules(
    election: Ballots | Pairwise, given: ElectionOptions, applied: ElectionOptions
) -> Iterator[str]:
    own = election.reading.rules if election.reading else {}
    others = [name for name, value in own.items() if getattr(applied, name) != value]
    taken = [name for name in own if name not in others and name not in given.model_fields_set]
    for words, names in (("were applied", taken), ("gave way to the options of this count", others)):
        values = ((name, own[name] if isinstance(own[name], list) else [own[name]]) for name in names)
        parts = [
            part for name, each in values for value in each for part in (", ", Setting(name, str(value)))
        ]
        if parts:
            yield Message(f"these rules, which the file names, {words}: ", *parts[1:])


def tally_of(
    election: Ballots | Pairwise, options: ElectionOptions, timings: dict[str, float]
) -> tuple[Tally, ElectionOptions]:
    """The tally among those who stand, and the options with each default settled."""
    own_rule, withdrawn = (
        (election.unranked, election.withdrawn) if isinstance(election, Ballots) else (None, ())
    )
    strength = options.strength or options.usual_strength
    unranked = options.unranked or own_rule or "last"
    exclude = list(dict.fromkeys([*withdrawn, *options.exclude]))
    tally = Tally(election, strength, unranked, options.backend, timings, rrf_k=options.rrf_k)
    if exclude:
        gone = [position_of(name, election.candidates, "exclude") for name in exclude]
        kept = np.delete(np.arange(tally.size), gone)
        if len(kept) == 0:
            raise InputError("every candidate is withdrawn or excluded", option="exclude")
        tally = tally.among(kept)
    applied = options.model_copy(update={"strength": strength, "unranked": unranked, "exclude": exclude})
    if METHODS[options.method].transfers_votes and options.seats is None:
        if not (seats := election.reading and election.reading.seats):
            raise InputError("this method needs seats, and the file does not say how many", option="seats")
        applied = applied.model_copy(update={"seats": seats})
    return tally, applied


def estimated_seconds(election: Ballots | Pairwise, options: ElectionOptions) -> float:
    """Roughly how long the count and its report take on this machine's CPU. A refusal takes no time."""
    options = _with_own_rules(election, options)
    method = METHODS[options.method]
    if method.needs_ballots and not isinstance(election, Ballots):
        return 0.0
    if method.elects_committee:  # its cost grows so steeply that each withdrawal matters
        tally, options = tally_of(election, options, {})
    else:
        unranked = options.unranked or (election.unranked if isinstance(election, Ballots) else None)
        tally = Tally(election, "winning_votes", unranked or "last", "cpu")
    try:
        with within_limits(tally, options):
            seconds = seconds_of(method, tally, options.seats or tally.size)
    except InputError:
        return 0.0
    if options.analysis or tally.size <= RECOUNTED_CANDIDATES:
        if method.elects_committee:
            return 2 * seconds if method.margins_of else seconds
        seconds *= _COUNTS_IN_ANALYSIS if method.uses_strength or method.uses_unranked else 1
        rivals = rivals_of(method, isinstance(election, Ballots))
        fits = tally.size <= limits().max_matrix_candidates
        seconds += sum(seconds_of(other, tally) for other in rivals if fits or other.can_be_sparse)
    return seconds + (intervals.estimated_seconds(tally, options) if options.resamples else 0)


def warm_up(backend: Backend) -> None:
    """Compile and load the kernels, so that no job waits for them."""
    from tallytree.kernels.schulze.head_to_head import head_to_head
    from tallytree.kernels.schulze.reach import top_sets

    always_compile()
    ranks = np.random.default_rng(0).permuted(np.tile(np.arange(200.0), (5, 1)), axis=1)
    for table in (ranks, np.where(ranks < 3, ranks, np.nan)):
        for count in (1, 2**16):
            ballots = Ballots.from_ranks(table, counts=[count] * len(table))
            for strength in get_args(Strength):
                schulze(ballots, strength, backend)
    for method in METHODS.values():
        if not method.elects_committee:
            schulze(ballots, backend=backend, method=method.name, resamples=2)
        elif method.transfers_votes:
            schulze(Ballots.from_ranks([[1, 2], [1, 2]]), backend=backend, method=method.name, seats=1)
    Tally(ballots, "margin", "last", backend).on_links(top_sets)
    are_strict(Ballots.from_ranks(ranks).marks, len(ballots.candidates))
    head_to_head(ballots.marks, len(ballots.candidates), 0, True)
    strongest_paths(schulze(ballots, backend=backend, exclude=["0"]).pairwise, backend)
    if limits().max_candidates <= KEPT_CANDIDATES:  # so no count is sparse
        return
    ring = np.arange(KEPT_CANDIDATES + 1)
    battles = replace(Ballots.from_battles(ring, np.roll(ring, 1)))  # as marks, like those of a file
    for method in METHODS.values():
        if method.can_be_sparse:
            result = schulze(battles, backend=backend, method=method.name)
            result.why("0", result.smith_set[1])
