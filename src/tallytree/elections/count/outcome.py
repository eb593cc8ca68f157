"""What the rules decide: the order, who is dropped, which ties are drawn, and who takes the seats."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.count.debian import default_position, dropped_options
from tallytree.elections.count.methods import module_of
from tallytree.elections.count.standings import Ranking, Spans
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tie_break import borda_tiers, break_ties
from tallytree.elections.count.tiers import Tiers, were_split
from tallytree.elections.method_table import METHODS, SCHULZE, Method
from tallytree.elections.options import Rules
from tallytree.elections.report import Dropped
from tallytree.elections.wording import TIE_BREAKERS
from tallytree.errors import InputError, Message, Setting, listed, quoted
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
    scores: NDArray[Any] | None = None
    steps: Callable[[], Mapping[str, Any]] = dict
    undrawn: Tiers | None = None  # the tiers before any were broken
    tie_break: str = "random_ballot"  # which broke them
    # Where there was a tie along the way: the places that it leaves open, and those before any tie-break.
    spans: Callable[[], Spans] | None = None
    undrawn_spans: Callable[[], Spans] | None = None


def decide(tally: Tally, rules: Rules, known: Outcome | None = None, **variant: bool) -> Outcome:
    """`known` has the method's order, if that was counted. `variant` is for a committee method."""
    if rules.seats is not None and rules.seats > tally.size:
        cause = f"seats is {rules.seats:,}, and only {tally.size:,} stand; lower it"
        raise InputError(cause, option="seats")
    method = METHODS[rules.method]
    if method.needs_ballots:
        tally.ballots()
    if method.elects_committee:
        return _by_committee(tally, method, rules, variant)
    outcome = known or _ranked(tally, method, dropped_options(tally, rules), rules)
    if rules.tie_break == "borda" and not outcome.undrawn_spans:
        outcome = _ordered_by_borda(outcome, tally)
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


def ranking_of(tally: Tally, method: Method, dropped: list[Dropped], draw: Tiers | None = None) -> Ranking:
    """The dropped follow the rest, and all else in the ranking is about the rest."""
    if not dropped:
        return module_of(method).rank(tally, draw)
    tiers, rankings = np.full(tally.size, -1, np.int64), []
    for group in ranked_groups(tally, dropped):
        rankings.append(module_of(method).rank(tally.among(group), None if draw is None else draw[group]))
        tiers[group] = rankings[-1].tiers + tiers.max() + 1
    return rankings[0]._replace(tiers=tiers, scores=None)


def drawn_ranking(
    tally: Tally, method: Method, dropped: list[Dropped], ranking: Ranking, seed: int
) -> Ranking:
    """`ranking` with no tie left, whether along the way or at the end."""
    ballots, unranked_last = tally.ballots("tie_break"), tally.unranked == "last"
    with stage("draw", tally.timings):
        if ranking.inner_tie:
            draw = break_ties(ballots, np.zeros(tally.size, np.int64), unranked_last, seed)
            ranking = ranking_of(tally, method, dropped, draw)
        return ranking._replace(tiers=break_ties(ballots, ranking.tiers, unranked_last, seed))


def _ranked(tally: Tally, method: Method, dropped: list[Dropped], rules: Rules | None = None) -> Outcome:
    """Borda's count is used here only where there is a tie along the way."""
    ranking = plain = ranking_of(tally, method, dropped)
    if plain.leader is None:
        by_majorities = plain if method.elects_condorcet_winner else ranking_of(tally, SCHULZE, dropped)
        groups = ranked_groups(tally, dropped)
        leaders = [int(group[by_majorities.tiers[group].argmin()]) for group in groups]
    else:
        by_majorities, leaders = plain, [plain.leader]
    if rules and rules.draw_seed is not None:
        ranking = drawn_ranking(tally, method, dropped, plain, rules.draw_seed)
    elif rules and rules.tie_break == "borda" and plain.inner_tie:
        ranking = ranking_of(tally, method, dropped, borda_tiers(tally, np.zeros(tally.size, np.int64)))
        ranking = ranking if ranking.inner_tie else ranking._replace(tiers=borda_tiers(tally, ranking.tiers))
    winners, ran = tally.names(np.flatnonzero(ranking.tiers == 0)), plain.ran or by_majorities.ran
    assert ran
    outcome = Outcome(ranking.tiers, winners, ran, leaders, dropped, warnings=list(plain.warnings))
    outcome = replace(outcome, scores=ranking.scores, steps=ranking.steps, spans=ranking.spans)
    if rules and ranking is not plain:
        outcome = _with_record(outcome, tally, plain, ranking, rules.tie_break)
    if ranking.inner_tie:
        cause = f"{ranking.inner_tie}, which can change the order; {ranking.undrawn}"
        outcome.warnings.append(
            Message(f"{cause}. To settle it, use ", Setting("tie_break", "random_ballot"))
        )
    return outcome


def _with_record(outcome: Outcome, tally: Tally, plain: Ranking, settled: Ranking, tie_break: str) -> Outcome:
    """What the tie-break did, which turned `plain` into `settled`."""
    if plain.spans:
        groups = [] if settled.lots or settled.spans else plain.spans().rivals()
        rivals = (group[np.argsort(settled.tiers[group], kind="stable")] for group in groups)
        broken = list(map(tally.names, settled.lots or rivals))
    else:
        broken = _broken(tally, plain.tiers, settled.tiers)
    first = tally.names(np.flatnonzero(plain.tiers == 0))
    warnings, breaker = list(outcome.warnings), TIE_BREAKERS[tie_break]
    if len(outcome.winners) < len(first):
        effect = "decided it" if len(outcome.winners) == 1 else "narrowed the tie"
        warnings.append(f"first place was tied between {listed(first)}, and {breaker} {effect}")
    elif plain.inner_tie and not settled.inner_tie:
        warnings.append(f"{plain.inner_tie}, and {breaker} decided it")
    outcome = replace(outcome, ties_broken=broken, warnings=warnings)
    return replace(outcome, undrawn=plain.tiers, undrawn_spans=plain.spans, tie_break=tie_break)


def _ordered_by_borda(outcome: Outcome, tally: Tally) -> Outcome:
    tiers = borda_tiers(tally, outcome.tiers)
    ordered = replace(outcome, tiers=tiers, winners=tally.names(np.flatnonzero(tiers == 0)))
    return _with_record(ordered, tally, Ranking(outcome.tiers), Ranking(tiers), "borda")


def _broken(tally: Tally, before: Tiers, after: Tiers) -> list[list[str]]:
    """Each tier that was split, in its new order."""
    order = np.argsort(after, kind="stable")
    order = order[were_split(before, after)[order]]
    names, sizes = iter(tally.names(order)), np.bincount(before[order])
    return [list(islice(names, size)) for size in sizes[sizes > 0].tolist()]


def _with_seats(outcome: Outcome, tally: Tally, seats: int, default: int | None) -> Outcome:
    """The default option means that a seat stays empty, so neither it nor anyone below takes one."""
    tiers, ties = outcome.tiers, outcome.ties_broken

    def in_order(chosen: NDArray[np.bool_]) -> list[str]:
        return tally.names(np.flatnonzero(chosen)[np.argsort(tiers[chosen], kind="stable")])

    if outcome.undrawn_spans:
        ties = list(filter(None, [in_order(outcome.undrawn_spans().seated(seats)[1])]))
    if outcome.spans:
        sure, doubtful = outcome.spans().seated(seats)
        return _seated(outcome, seats, in_order(sure), in_order(doubtful), ties)
    ends = np.cumsum(np.bincount(tiers))[: None if default is None else tiers[default]]
    whole = int(np.searchsorted(ends, seats, "right"))  # the tiers that fit
    elected = in_order(tiers < whole)
    if whole < len(ends) and len(elected) < seats:
        return _seated(outcome, seats, elected, tally.names(np.flatnonzero(tiers == whole)))
    if default is not None and len(elected) < seats:
        cause = f"too few options passed against {quoted(tally.candidates[default])}"
        warning = f"seats left empty: {seats - len(elected):,} of {seats:,}, since {cause}"
        outcome = replace(outcome, warnings=[*outcome.warnings, warning])
    return _seated(outcome, seats, elected, [], ties)


def _seated(
    outcome: Outcome, seats: int, elected: list[str], undecided: list[str], ties: Sequence[list[str]] = ()
) -> Outcome:
    """`ties` were broken, and each has its members in their new order."""
    warnings, seated = list(outcome.warnings), set(elected)
    for tie in ties:
        if seats > 1 and tie[0] in seated and tie[-1] not in seated and not undecided:
            breaker = TIE_BREAKERS[outcome.tie_break]
            warnings.append(f"the last seat was tied between {listed(tie)}, and {breaker} decided it")
    if undecided:
        left = seats - len(elected)
        open_seats = "the last seat is" if left == 1 else f"the last {left:,} seats are"
        warnings.append(f"{open_seats} undecided between {listed(undecided)}")
    return replace(outcome, elected=elected, undecided=undecided, warnings=warnings)


def _by_committee(tally: Tally, method: Method, rules: Rules, variant: Mapping[str, bool]) -> Outcome:
    """The ranking is those elected, those undecided, and then all others as one tier."""
    seats = rules.seats or tally.size
    draw = {"seed": rules.draw_seed} if method.transfers_votes else {}
    with stage("committee", tally.timings):
        committee = module_of(method).elect(tally.ballots(), seats, tally.unranked, **variant, **draw)
    groups = [group for group in [*committee.tiers, committee.undecided] if group]
    tiers = np.full(tally.size, len(groups), np.int64)
    for tier, group in enumerate(groups):
        tiers[group] = tier
    elected, undecided = tally.names(committee.elected), tally.names(committee.undecided)
    by_paths = _ranked(tally, SCHULZE, [])
    outcome = replace(by_paths, tiers=tiers, warnings=list(committee.warnings), steps=lambda: committee.steps)
    if rules.seats is None:
        return replace(outcome, winners=tally.names(groups[0]))
    outcome = _seated(replace(outcome, winners=elected + undecided), seats, elected, undecided)
    return replace(outcome, ties_broken=list(map(tally.names, committee.ties_broken)))
