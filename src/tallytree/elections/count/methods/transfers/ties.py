"""Ties in a count by transferable votes: earlier stages settle them, and else a lot.

Without a draw, every way out of the lots is followed. Whom all ways elect is elected, and whom only some do
is undecided.
"""

from collections.abc import Hashable
from typing import NamedTuple

from tallytree.elections.count.methods.transfers.stages import Counter, Due, Group, Move, Stage

# The ways are followed for this many readings of a ballot, but within these numbers of passes over all.
_READINGS = 200_000_000
_READINGS_PER_CANDIDATE = 250  # what the Python around one pass costs
_FEWEST_PASSES, _MOST_PASSES = 300, 20_000


class Verdict(NamedTuple):
    sure: frozenset[int]
    possible: frozenset[int]  # with those who are sure
    exact: bool = True  # or else the ways were too many, and some seats may be in less doubt than this says

    @classmethod
    def of(cls, last: Stage) -> "Verdict":
        return cls(frozenset(last.elected), frozenset(last.elected))


def by_earlier_stages(stage: Stage, due: Due, since: int = 1) -> tuple[list[Move], int | None]:
    """The moves that are left for a lot, and the stage that settled the tie if one did.

    The latest stage at which the tied differed decides. Those whom it leaves level go further back.
    """
    excludes, tied = due.move
    if due.together or len(tied) == 1:
        return [due.move], None
    for earlier in stage.back():
        if since <= earlier.number < stage.number and len(tied := earlier.extreme(tied, excludes)) == 1:
            return [Move(excludes, tied)], earlier.number
    return [Move(excludes, (each,)) for each in tied], None


class Ways:
    """The search of one election's lots. All its verdicts share one allowance of work."""

    def __init__(self, counter: Counter) -> None:
        self._counter = counter
        passes = _READINGS // (len(counter.preferences.offsets) + _READINGS_PER_CANDIDATE * counter.size)
        self._allowance = min(max(passes, _FEWEST_PASSES), _MOST_PASSES)
        self._spent = 0
        self._stages: dict[tuple[Stage, Move], Stage] = {}

    def after(self, stage: Stage, move: Move) -> Stage:
        if (stage, move) not in self._stages:
            self._stages[stage, move] = self._counter.after(stage, move)
        return self._stages[stage, move]

    def verdict(self, stage: Stage) -> Verdict:
        """A rough search comes first, since it is short and mostly leaves no doubt."""
        rough = self._searched(stage, roughly=True)
        if rough and (rough.exact or rough.sure == rough.possible):
            return rough._replace(exact=True)
        unknown = Verdict(frozenset(stage.elected), frozenset(stage.elected + stage.continuing), False)
        return self._searched(stage, roughly=False) or rough or unknown

    def hopeless(self, stage: Stage, roughly: bool = True) -> Group:
        """The most who go out next in whatever order. Unless `roughly`, only those with no vote."""
        counter, votes = self._counter, stage.votes
        order = sorted(stage.continuing, key=votes.__getitem__)
        found, held = 0, 0
        for taken in range(1, counter.spare(stage) + 1):
            held += votes[order[taken - 1]]
            cannot_catch_up = held + stage.surplus + stage.slack < votes[order[taken]]
            if cannot_catch_up and (roughly or not held) and counter.go_in_any_order(stage, held):
                found = taken
        return tuple(order[:found])

    def _searched(self, start: Stage, roughly: bool) -> Verdict | None:
        """A rough search excludes the hopeless at once. It then lacks the stages in between, so it leaves to
        a lot each tie that those might have settled: it finds every way, and perhaps some more."""
        counter, exact = self._counter, True
        sure, possible = frozenset(start.elected + start.continuing), frozenset[int]()
        waiting: list[tuple[Stage, Move | None, int]] = [(start, None, 1)]
        seen: set[Hashable] = set()
        ends = 0
        while waiting:
            stage, move, since = waiting.pop()
            if ends and self._spent > self._allowance:  # one way is the count itself, and so is free
                return None
            passes = counter.passes
            stage = self.after(stage, move) if move else stage
            self._spent += max(counter.passes - passes, 1) if ends else 0
            if sure <= set(stage.elected) and possible >= {*stage.elected, *stage.continuing}:
                continue
            if end := self._end(stage):
                sure, possible, ends = sure & end.sure, possible | end.possible, ends + 1
                continue
            moves, _ = by_earlier_stages(stage, counter.due(stage), since)
            if len(moves) > 1:
                if (key := self._key(stage, since)) in seen:
                    continue
                seen.add(key)
                if moves[0].excludes and len(group := self.hopeless(stage, roughly)) > 1:
                    moves = [Move(True, group)]
                    if any(stage.votes[each] for each in group):
                        since, exact = stage.number + 1, False
            waiting += [(stage, move, since) for move in moves]
        return Verdict(sure, possible, exact)

    def _end(self, stage: Stage) -> Verdict | None:
        """The seats are filled, or the last of them go by lot to candidates who have no vote."""
        elected, vacancies = frozenset(stage.elected), self._counter.vacancies(stage)
        if not vacancies:
            return Verdict.of(stage)
        with_votes = [each for each in stage.continuing if stage.votes[each]]
        if len(with_votes) < vacancies and not stage.surplus:
            return Verdict(elected.union(with_votes), elected.union(stage.continuing))
        return None

    def _key(self, stage: Stage, since: int) -> Hashable:
        """Stages with one key have the same ways ahead. Of the earlier votes, only their order matters."""
        earlier = [each.votes for each in stage.back() if each.number >= since]
        records = [
            tuple(votes[each] for votes in earlier) for each in (*sorted(stage.elected), *stage.continuing)
        ]
        places = {record: place for place, record in enumerate(sorted(set(records)))}
        order = tuple(places[record] for record in records)
        return frozenset(stage.elected), stage.continuing, order, self._counter.past(stage)
