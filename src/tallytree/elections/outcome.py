"""What the rules decide: the order, who is dropped, which ties are drawn, and who takes the seats."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.debian import default_position, dropped_options
from tallytree.elections.methods import METHODS, SCHULZE, Method
from tallytree.elections.options import Rules
from tallytree.elections.report import Dropped
from tallytree.elections.tally import Tally
from tallytree.elections.tie_break import break_ties
from tallytree.errors import InputError, listed, quoted
from tallytree.kernels.backend import Ran
from tallytree.progress import stage

Positions = NDArray[np.intp]


@dataclass(frozen=True)
class Outcome:
    tiers: NDArray[np.int64]  # each candidate's tier, from 0
    winners: list[str]
    ran: Ran
    leaders: list[int]  # only one of these can be the Condorcet winner
    dropped: list[Dropped] = field(default_factory=list)
    ties_broken: list[list[str]] = field(default_factory=list)
    elected: list[str] | None = None
    undecided: list[str] | None = None
    warnings: list[str] = field(default_factory=list)


def decide(tally: Tally, rules: Rules) -> Outcome:
    if rules.seats is not None and rules.seats > tally.size:
        cause = f"seats is {rules.seats:,}, and only {tally.size:,} stand; lower it"
        raise InputError(cause, option="seats")
    method = METHODS[rules.method]
    if method.needs_ballots:
        _ballots(tally, "method")
    if method.elects_committee:
        return _by_committee(tally, method, rules)
    outcome = _ranked(tally, method, dropped_options(tally, rules))
    if rules.seed is not None:
        outcome = _with_ties_broken(outcome, tally, rules.seed)
    if rules.seats is not None:
        outcome = _with_seats(outcome, tally, rules.seats, default_position(tally, rules))
    return outcome


def ranked_groups(tally: Tally, dropped: list[Dropped]) -> list[Positions]:
    """Those who are ranked together. No path leads through a dropped option, so these follow on their own."""
    if not dropped:
        return [np.arange(tally.size)]
    names = {option.candidate for option in dropped}
    out = np.array([name in names for name in tally.candidates])
    return [np.flatnonzero(~out), np.flatnonzero(out)]


def tiers_of_names(tally: Tally, tiers: NDArray[np.int64]) -> list[list[str]]:
    ranking: list[list[str]] = [[] for _ in range(tiers.max() + 1)]
    for name, tier in zip(tally.candidates, tiers.tolist(), strict=True):
        ranking[tier].append(name)
    return ranking


def _ranked(tally: Tally, method: Method, dropped: list[Dropped]) -> Outcome:
    tiers, rankings, leaders = np.full(tally.size, -1, np.int64), [], []
    for group in ranked_groups(tally, dropped):
        among = tally.among(group)
        ranking = method.rank(among)
        tiers[group] = ranking.tiers + tiers.max() + 1
        rankings.append(ranking)
        by_majorities = ranking if method.elects_condorcet_winner else SCHULZE.rank(among)
        leaders.append(int(group[by_majorities.tiers.argmin()]))
    winners = tally.names(np.flatnonzero(tiers == 0))
    warnings = [warning for ranking in rankings for warning in ranking.warnings]
    return Outcome(tiers, winners, rankings[0].ran, leaders, dropped, warnings=warnings)


def _with_ties_broken(outcome: Outcome, tally: Tally, seed: int) -> Outcome:
    with stage("draw", tally.timings):
        places = break_ties(_ballots(tally, "tie_break"), outcome.tiers, tally.unranked == "last", seed)
    order = tally.names(np.argsort(places))
    ends = np.cumsum(np.bincount(outcome.tiers)).tolist()
    broken = [order[start:end] for start, end in zip([0, *ends], ends, strict=False) if end - start > 1]
    warnings = list(outcome.warnings)
    if len(outcome.winners) > 1:
        warnings.append(f"first place was tied between {listed(outcome.winners)}, and the draw decided it")
    return replace(outcome, tiers=places, winners=order[:1], ties_broken=broken, warnings=warnings)


def _with_seats(outcome: Outcome, tally: Tally, seats: int, default: int | None) -> Outcome:
    """The default option means that a seat stays empty, so neither it nor anyone below takes one."""
    ranking = tiers_of_names(tally, outcome.tiers)
    elected: list[str] = []
    for tier in ranking if default is None else ranking[: outcome.tiers[default]]:
        if len(elected) + len(tier) > seats:
            return _seated(outcome, seats, elected, tier if len(elected) < seats else [])
        elected += tier
    if default is not None and len(elected) < seats:
        cause = f"too few options passed against {quoted(tally.candidates[default])}"
        warning = f"seats left empty: {seats - len(elected):,} of {seats:,}, since {cause}"
        outcome = replace(outcome, warnings=[*outcome.warnings, warning])
    return _seated(outcome, seats, elected, [])


def _seated(outcome: Outcome, seats: int, elected: list[str], undecided: list[str]) -> Outcome:
    warnings, seated = list(outcome.warnings), set(elected)
    for tie in outcome.ties_broken:
        if seats > 1 and tie[0] in seated and tie[-1] not in seated:
            warnings.append(f"the last seat was tied between {listed(tie)}, and the draw decided it")
    if undecided:
        left = seats - len(elected)
        open_seats = "the last seat is" if left == 1 else f"the last {left:,} seats are"
        warnings.append(f"{open_seats} undecided between {listed(undecided)}")
    return replace(outcome, elected=elected, undecided=undecided, warnings=warnings)


def _by_committee(tally: Tally, method: Method, rules: Rules) -> Outcome:
    """The ranking is those elected, those undecided, and then all others as one tier."""
    seats = rules.seats or tally.size
    with stage("committee", tally.timings):
        committee = method.elect(_ballots(tally, "method"), seats, tally.unranked)
    groups = [group for group in [*committee.tiers, committee.undecided] if group]
    tiers = np.full(tally.size, len(groups), np.int64)
    for tier, group in enumerate(groups):
        tiers[group] = tier
    elected, undecided = tally.names(committee.elected), tally.names(committee.undecided)
    outcome = replace(_ranked(tally, SCHULZE, []), tiers=tiers, warnings=list(committee.warnings))
    if rules.seats is None:
        return replace(outcome, winners=tally.names(groups[0]))
    return _seated(replace(outcome, winners=elected + undecided), seats, elected, undecided)


def _ballots(tally: Tally, option: str) -> Ballots:
    if not isinstance(tally.election, Ballots):
        raise InputError(f"this {option} needs ballots, and a pairwise matrix has none", option=option)
    return tally.election
