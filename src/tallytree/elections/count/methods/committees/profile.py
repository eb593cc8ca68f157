"""Ballots as the committee methods need them: each one an order of all the candidates, ties allowed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.voter_counts import as_votes
from tallytree.errors import InputError
from tallytree.kernels.schulze.marks import NO_OPINION


class Profile(NamedTuple):
    """`counts[b]` voters give candidate c the place `places[c, b]`. Smaller is better."""

    places: NDArray[np.unsignedinteger]
    counts: NDArray[np.int64]
    decimals: int = 0  # of the counts


def place_table(ballots: Ballots) -> NDArray[np.unsignedinteger]:
    """Candidates × rows. The unranked have the number of candidates for a place, `No opinion` one more."""
    offsets, choices, places, counts = ballots.marks
    size = len(ballots.candidates)
    table = np.full((size, len(counts)), size, np.min_scalar_type(size + 1))
    rows = np.repeat(np.arange(len(counts)), np.diff(offsets))
    table[choices, rows] = np.where(places == NO_OPINION, size + 1, places)
    return table


def profile_of(ballots: Ballots, ignore_unranked: bool) -> Profile:
    """Refuses a ballot that compares some candidates and keeps others out of its comparisons."""
    size, table, counts = len(ballots.candidates), place_table(ballots), ballots.marks.counts
    compared = table < (size if ignore_unranked else size + 1)
    # A ballot that compares no two candidates is blank, and blank ballots change no share.
    kept = (compared.sum(axis=0) > 1) & (counts > 0)

    def voters(marked: NDArray[np.bool_]) -> float:
        return as_votes(counts[kept & marked.any(axis=0)].sum(), ballots.decimals)

    need = "a committee method needs every candidate in a place on every ballot"
    if silent := voters(table > size):
        raise InputError(
            f'{need}, and "No opinion" gives none ({silent:,} of {ballots.num_voters:,} voters mark it); '
            "clear those marks to rank such candidates last, or fill the seats from the top of the ranking"
        )
    if ballots.are_battles and voters(~compared):
        cause = f"{need}, and a battle compares only two"
        raise InputError(cause, option="method", remedy="fill the seats with method=bradley_terry")
    if short := voters(~compared):
        raise InputError(
            f"{need}, and those left out have none, as they are not compared "
            f"({short:,} of {ballots.num_voters:,} voters leave someone out); "
            "fill the seats from the top of the ranking, or rank them last",
            option="unranked",
            choices=["last"],
            remedy="set unranked=last",
        )
    return Profile(np.ascontiguousarray(table[:, kept]), counts[kept], ballots.decimals)
