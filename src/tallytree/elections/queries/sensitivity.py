"""Sensitivity to the rules: who would win under another strength, rule for the unranked, or method."""

from collections.abc import Iterator
from typing import get_args

import numpy as np

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.methods import module_of, seconds_of
from tallytree.elections.count.outcome import Outcome, decide, drawn_ranking, ranked_groups
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tie_break import borda_tiers
from tallytree.elections.method_table import METHODS, rivals_of
from tallytree.elections.options import Rules, Strength, Unranked
from tallytree.elections.report import Alternative, OtherMethod
from tallytree.errors import LimitError, Message, Setting, listed

# Unless `analysis` asks for it, a committee is counted again only where that is expected to take less.
_AFFORDABLE_SECONDS = 10


def alternatives(tally: Tally, rules: Rules, outcome: Outcome, condorcet: bool) -> list[Alternative]:
    """One rule changes at a time. `condorcet` says whether there is a Condorcet winner."""
    method = METHODS[rules.method]
    if method.margins_of:
        if not rules.analysis and seconds_of(method, tally, rules.seats or tally.size) > _AFFORDABLE_SECONDS:
            return []
        other = decide(tally.under("margin"), rules, by_margins=True)
        return [_alternative("margin", tally.unranked, other, outcome)]
    found = []
    condorcet &= method.elects_condorcet_winner
    for strength, unranked in _other_rules(tally, rules):
        if unranked == tally.unranked:
            settled = condorcet and rules.seats is None and not outcome.dropped
        else:
            settled = _all_are_marked(tally)
        try:
            other = outcome if settled else decide(tally.under(strength, unranked), rules)
        except LimitError:  # a sparse count may be too large for a matrix
            continue
        found.append(_alternative(strength, unranked, other, outcome))
    return found


def other_methods(tally: Tally, rules: Rules, outcome: Outcome, condorcet: str | None) -> list[OtherMethod]:
    """Each under the count's own rules, and among those who were not dropped."""
    if METHODS[rules.method].elects_committee:
        return []
    among = tally.under().among(ranked_groups(tally, outcome.dropped)[0])
    # First choices mean nothing where the file says that a ballot compares only those whom it marks.
    has_rankings = isinstance(tally.election, Ballots) and tally.election.unranked != "ignored"
    found = []
    for method in rivals_of(METHODS[rules.method], has_rankings):
        if method.elects_condorcet_winner and condorcet in among.candidates:
            winners = [str(condorcet)]
        else:
            try:
                if not method.can_be_sparse:
                    among.check_matrix_limit()
                ranking = module_of(method).rank(among, None)
            except LimitError:
                continue
            if rules.draw_seed is not None:
                ranking = drawn_ranking(among, method, [], ranking, rules.draw_seed)
            tiers = borda_tiers(among, ranking.tiers) if rules.tie_break == "borda" else ranking.tiers
            winners = among.names(np.flatnonzero(tiers == 0))
        differs = set(winners) != set(outcome.winners)
        found.append(OtherMethod(method=method.name, winners=winners, differs=differs))
    return found


def warnings_of(found: list[Alternative], tally: Tally, rules: Rules) -> Iterator[str]:
    for other in found:
        if not other.differs:
            continue
        if other.elected is not None:
            tie = f", with {listed(other.undecided)} undecided" if other.undecided else ""
            change = f"the seats would go to {listed(other.elected) or 'nobody'}{tie}"
        elif len(other.winners) == 1:
            change = f"the winner would be {listed(other.winners)}"
        else:
            change = f"first place would be tied between {listed(other.winners)}"
        if links := METHODS[rules.method].margins_of:
            yield f"if {links} were measured by margins, as some programs do, {change}"
        else:
            rule = "unranked" if other.strength == tally.strength else "strength"
            yield Message("under ", Setting(rule, getattr(other, rule)), f" {change}")


def _alternative(strength: Strength, unranked: Unranked, other: Outcome, counted: Outcome) -> Alternative:
    return Alternative(
        strength=strength,
        unranked=unranked,
        winners=other.winners,
        elected=other.elected,
        undecided=other.undecided,
        differs=_decided(other) != _decided(counted),
    )


def _other_rules(tally: Tally, rules: Rules) -> Iterator[tuple[Strength, Unranked]]:
    method = METHODS[rules.method]
    if method.uses_strength:
        yield from ((other, tally.unranked) for other in get_args(Strength) if other != tally.strength)
    if method.uses_unranked and isinstance(tally.election, Ballots) and not tally.election.are_battles:
        yield tally.strength, "ignored" if tally.unranked == "last" else "last"


def _all_are_marked(tally: Tally) -> bool:
    election = tally.election
    return isinstance(election, Ballots) and bool((np.diff(election.marks.offsets) == tally.size).all())


def _decided(outcome: Outcome) -> list[set[str]]:
    if outcome.elected is None:
        return [set(outcome.winners)]
    return [set(outcome.elected), set(outcome.undecided or ())]
