"""Runs a count by transferable votes, and gives its committee with the rounds that led to it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tallytree.cores import num_threads
from tallytree.elections.ballots import Ballots
from tallytree.elections.count.methods.transfers.stages import Counter, Group, Move, Stage
from tallytree.elections.count.methods.transfers.ties import Verdict, Ways, by_earlier_stages
from tallytree.elections.count.standings import Committee
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tie_break import break_ties
from tallytree.elections.count.tiers import Tiers
from tallytree.elections.report import Round, SettledTie
from tallytree.errors import InputError, LimitError, Message, Setting, listed
from tallytree.kernels.transfers import preferences_of
from tallytree.progress import advance
from tallytree.words import counted, in_full

# Each round lists everyone who is left, so the result grows with the square of this.
MOST_CANDIDATES = 500
_MOST_LOTS_NAMED = 5
_BALLOTS_PER_SECOND = 3e7  # in one pass, on one core
_BATTLES = "each vote compares only a few candidates, so its first choice says little under this method"


class _Step(NamedTuple):
    """A stage, and what was done at its end."""

    stage: Stage
    move: Move | None = None
    tie: SettledTie | None = None
    lot: Group = ()  # those between whom the rules draw, the one who comes off best first


def count(ballots: Ballots, seats: int, rules: type[Counter], seed: int | None) -> Committee:
    """With a `seed`, the draw settles the lots."""
    names = ballots.candidates
    _check_size(len(names))
    counter = rules(preferences_of(ballots.marks, len(names)), len(names), seats)
    if not counter.preferences.valid:
        cause = "no ballot has one first preference, so there is no vote to transfer"
        raise InputError(cause, option="method", remedy="for equal ranks, use method=schulze_stv")
    warnings = list(_about_the_ballots(ballots, counter))
    if seed is None:
        steps, verdict = _undrawn(counter, names)
        warnings += _about_open_lots(steps, verdict, names)
    else:
        draw = cache(lambda: break_ties(ballots, np.zeros(len(names), np.int64), True, seed))
        steps = _drawn(counter, names, draw)
        verdict = Verdict.of(steps[-1].stage)
        warnings += _about_lots(steps, names, "the draw decided")
    rounds = [_round(step, ballots, counter) for step in steps]
    return Committee(
        _in_order_of_election(steps, verdict, names),
        sorted(verdict.possible - verdict.sure, key=names.__getitem__),
        warnings=warnings,
        steps={"rounds": rounds},
        ties_broken=[list(step.lot) for step in steps if step.lot and seed is not None],
    )


def seconds_for(tally: Tally, passes_per_candidate: float) -> float:
    _check_size(tally.size)
    passes = passes_per_candidate * tally.size
    return passes * len(tally.ballots()) / _BALLOTS_PER_SECOND / num_threads() + tally.ranking_seconds()


def _check_size(size: int) -> None:
    if size > MOST_CANDIDATES:
        cause = f"this method counts up to {MOST_CANDIDATES} candidates, and {size:,} stand"
        raise LimitError(cause, option="method", remedy="withdraw some with exclude, or use another method")


def _course(
    counter: Counter,
    names: Sequence[str],
    after: Callable[[Stage, Move], Stage],
    at_a_lot: Callable[[Stage, list[Move]], _Step],
) -> list[_Step]:
    """The stages, until the seats are filled or `at_a_lot` gives no move."""
    steps, stage = [], counter.after(None, None)
    while counter.vacancies(stage):
        advance(1 - len(stage.continuing) / counter.size)
        due = counter.due(stage)
        moves, settled_in = by_earlier_stages(stage, due)
        step = _Step(stage, moves[0]) if len(moves) == 1 else at_a_lot(stage, moves)
        if step.move and (settled_in or step.lot):
            tied = sorted(names[each] for each in step.lot or due.move.candidates)
            by = step.tie.by if step.tie else "earlier_round"
            step = step._replace(tie=SettledTie(candidates=tied, by=by, round=settled_in))
        steps.append(step)
        if not step.move:
            return steps
        stage = after(stage, step.move)
    return [*steps, _Step(stage)]


def _drawn(counter: Counter, names: Sequence[str], draw: Callable[[], Tiers]) -> list[_Step]:
    def at_a_lot(stage: Stage, moves: list[Move]) -> _Step:
        moves = sorted(moves, key=lambda move: draw()[move.candidates[0]])
        tie = SettledTie(candidates=[], by="draw")
        return _Step(stage, moves[-1 if moves[0].excludes else 0], tie, _lot(moves))

    return _course(counter, names, counter.after, at_a_lot)


def _undrawn(counter: Counter, names: Sequence[str]) -> tuple[list[_Step], Verdict]:
    """The course goes past a lot that changes no seat, in the order of the names, and ends at any other."""
    ways = Ways(counter)
    verdicts: list[Verdict] = []

    def at_a_lot(stage: Stage, moves: list[Move]) -> _Step:
        moves = sorted(moves, key=lambda move: names[move.candidates[0]])
        verdicts[:] = verdicts or [ways.verdict(stage)]
        if (verdict := verdicts[0]).sure != verdict.possible:
            all_go = moves[0].excludes and set(_lot(moves)) <= set(ways.hopeless(stage))
            tried = moves[:1] if all_go else moves
            if not (
                verdict.exact and all(ways.verdict(ways.after(stage, move)) == verdict for move in tried)
            ):
                return _Step(stage, lot=_lot(moves))
        return _Step(stage, moves[0], SettledTie(candidates=[], by="either_way"), _lot(moves))

    steps = _course(counter, names, ways.after, at_a_lot)
    return steps, verdicts[0] if verdicts else Verdict.of(steps[-1].stage)


def _lot(moves: list[Move]) -> Group:
    return tuple(move.candidates[0] for move in moves)


def _in_order_of_election(steps: list[_Step], verdict: Verdict, names: Sequence[str]) -> list[list[int]]:
    """Within a stage, by votes. A lot that was not drawn may change the order, so the rest share a tier."""
    tiers: list[list[int]] = []
    for step in steps:
        votes = step.stage.votes
        order = sorted(step.stage.newly_elected, key=lambda each: (-votes[each], names[each]))
        tiers += [list(level) for _, level in groupby(order, votes.__getitem__)]
        if step.lot and not (step.tie and step.tie.by == "draw"):
            rest = sorted(verdict.sure.difference(step.stage.elected), key=names.__getitem__)
            return [*tiers, rest] if rest else tiers
    return tiers


def _round(step: _Step, ballots: Ballots, counter: Counter) -> Round:
    stage, move, names = step.stage, step.move, ballots.candidates
    whole = 10 ** (counter.decimals + ballots.decimals)

    def by_votes(group: Group) -> list[int]:
        return sorted(group, key=lambda each: (-stage.votes[each], names[each]))

    def named(group: Group) -> list[str]:
        return [names[each] for each in by_votes(group)]

    earlier = stage.before.votes if stage.before else stage.votes
    changed = tuple(each for each, votes in enumerate(stage.votes) if votes != earlier[each])
    return Round(
        number=stage.number,
        votes={names[each]: stage.votes[each] / whole for each in by_votes(stage.elected + stage.continuing)},
        exhausted=(ballots.total_count * 10**counter.decimals - sum(stage.votes)) / whole,
        eliminated=named(move.candidates) if move and move.excludes else [],
        tied=[] if move else named(step.lot),
        elected=named(stage.newly_elected),
        quota=stage.quota / whole,
        transfers={names[each]: (stage.votes[each] - earlier[each]) / whole for each in by_votes(changed)},
        surplus_of=named(move.candidates) if move and not move.excludes else [],
        lost_to_rounding=stage.rounding / whole,
        keep_factors={
            names[each]: stage.keeps[each] / 10**counter.decimals
            for each in by_votes(stage.elected if stage.keeps else ())
        },
        settled_tie=step.tie,
    )


def _about_the_ballots(ballots: Ballots, counter: Counter) -> Iterator[str]:
    if ballots.unranked == "ignored":
        yield _BATTLES
    if cut_short := counter.preferences.cut_short:
        spoilt = counter.preferences.spoilt / 10**ballots.decimals
        yield Message(
            f"this method has no equal ranks, so {counted(cut_short / 10**ballots.decimals, 'vote')} ended "
            f"where two candidates share one, {in_full(spoilt)} of them at the first. "
            "To count equal ranks, use ",
            Setting("method", "schulze_stv"),
        )


def _about_lots(steps: list[_Step], names: Sequence[str], settled: str) -> Iterator[str]:
    lots = [step for step in steps if step.lot and step.move]
    for step in lots[:_MOST_LOTS_NAMED]:
        yield f"{_tie_in(step, names)}, and {settled}"
    if len(lots) > _MOST_LOTS_NAMED:
        yield f"the rounds show {counted(len(lots) - _MOST_LOTS_NAMED, 'more such tie')}"


def _about_open_lots(steps: list[_Step], verdict: Verdict, names: Sequence[str]) -> Iterator[str]:
    yield from _about_lots(steps, names, "no seat depends on it")
    if steps[-1].lot:
        ways = (
            ""
            if verdict.exact
            else "; the ways out are too many to follow, so each doubtful seat is undecided"
        )
        yield Message(
            f"{_tie_in(steps[-1], names)}{ways}. To settle it, use ", Setting("tie_break", "random_ballot")
        )


def _tie_in(step: _Step, names: Sequence[str]) -> str:
    tied = listed(sorted(names[each] for each in step.lot))
    return f"in round {step.stage.number} the rules call for a lot between {tied}"
