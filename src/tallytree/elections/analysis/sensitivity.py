"""Sensitivity to the rules: who would win under each other strength, and the other rule for the unranked."""

from collections.abc import Iterator
from typing import get_args

import numpy as np

from tallytree.elections.ballots import Ballots
from tallytree.elections.methods import METHODS
from tallytree.elections.options import Rules, Strength, Unranked
from tallytree.elections.outcome import Outcome, decide
from tallytree.elections.report import Alternative
from tallytree.elections.tally import Tally
from tallytree.errors import listed


def alternatives(tally: Tally, rules: Rules, outcome: Outcome, condorcet: bool) -> list[Alternative]:
    """One rule changes at a time. `condorcet` says whether there is a Condorcet winner."""
    found = []
    condorcet &= METHODS[rules.method].elects_condorcet_winner
    for strength, unranked in _other_rules(tally, rules):
        if unranked == tally.unranked:
            settled = condorcet and rules.seats is None and not outcome.dropped
        else:
            settled = _all_are_marked(tally)
        other = outcome if settled else decide(tally.under(strength, unranked), rules)
        found.append(
            Alternative(
                strength=strength,
                unranked=unranked,
                winners=other.winners,
                elected=other.elected,
                undecided=other.undecided,
                differs=_decided(other) != _decided(outcome),
            )
        )
    return found


def warnings_of(found: list[Alternative], tally: Tally, outcome: Outcome) -> Iterator[str]:
    for other in found:
        if not other.differs:
            continue
        same_strength = other.strength == tally.strength
        rule = f"unranked={other.unranked}" if same_strength else f"strength={other.strength}"
        if other.elected is not None and _decided(other)[1:] != _decided(outcome)[1:]:
            tie = f", with {listed(other.undecided)} undecided" if other.undecided else ""
            yield f"under {rule} the seats would go to {listed(other.elected) or 'nobody'}{tie}"
        elif len(other.winners) == 1:
            yield f"under {rule} the winner would be {listed(other.winners)}"
        else:
            yield f"under {rule} first place would be tied between {listed(other.winners)}"


def _other_rules(tally: Tally, rules: Rules) -> Iterator[tuple[Strength, Unranked]]:
    method = METHODS[rules.method]
    if method.uses_strength:
        yield from ((other, tally.unranked) for other in get_args(Strength) if other != tally.strength)
    if method.uses_unranked and isinstance(tally.election, Ballots):
        yield tally.strength, "ignored" if tally.unranked == "last" else "last"


def _all_are_marked(tally: Tally) -> bool:
    election = tally.election
    return isinstance(election, Ballots) and bool((np.diff(election.marks.offsets) == tally.size).all())


def _decided(outcome: Outcome | Alternative) -> list[set[str]]:
    return [set(names or ()) for names in (outcome.winners, outcome.elected, outcome.undecided)]
