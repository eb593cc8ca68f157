"""Counts every contest of a meeting: in one compiled batch where that can, and else each by itself."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.elections import api
from tallytree.elections.contests import Contests
from tallytree.elections.meeting_options import MeetingRules
from tallytree.elections.meetings.agenda import Agenda, in_question, read_agenda
from tallytree.elections.meetings.finished import IN_A_BATCH, FinishedMeeting
from tallytree.elections.meetings.report import FIRST_CONTESTS
from tallytree.elections.options import ElectionOptions
from tallytree.elections.result import ElectionResult
from tallytree.elections.voter_counts import as_vote_array
from tallytree.kernels.backend import Ran
from tallytree.kernels.contests import batch
from tallytree.kernels.jit import always_compile, is_small
from tallytree.progress import advance, listening, stage

_SECONDS_PER_CONTEST = 0.003  # the Python around one count and its report
_BATCHED_MARKS_PER_SECOND = 1e6  # on one core
_MOST_ESTIMATED = 20  # contests; the others are taken to be like them


def count_meeting(agenda: Agenda, timings: dict[str, float]) -> FinishedMeeting:
    alone: dict[int, ElectionResult | Callable[[], str]] = {}
    with stage("count", timings):
        rules, batched = _batched(agenda)
        places, standings = [IN_A_BATCH] * (rules is not None), None
        for contest in np.flatnonzero(~batched).tolist():
            advance(len(alone) / len(batched))
            with in_question(agenda.questions[contest]), listening(lambda *_: None):
                result = api.count_election(agenda.ballots(contest), agenda.options_of(contest), {})
                # Thousands of results would keep as many matrices.
                is_dropped = agenda.is_large and contest not in agenda.own_options
                alone[contest] = (
                    partial(str, result.brief().report().model_dump_json()) if is_dropped else result
                )
            places.append(Ran(result.backend, result.backend_reason, result.fell_back))
        if rules and agenda.together:
            done = len(alone) / len(batched)
            arrays = agenda.together.batch
            standings = batch.count_batch(arrays, rules, batched, lambda part: advance(max(done, part)))
            standings = standings._replace(scores=as_vote_array(standings.scores, agenda.together.decimals))
    ran = max(places, key=lambda ran: (ran.backend == "cuda", ran.fell_back))
    return FinishedMeeting(agenda, alone, standings, ran, timings)


def estimated_seconds(agenda: Agenda) -> float:
    """Roughly how long the count and its report take on this machine's CPU."""

    def seconds_of(contest: int) -> float:
        with in_question(agenda.questions[contest]):
            own = api.estimated_seconds(agenda.ballots(contest), agenda.options_of(contest))
        return own + _SECONDS_PER_CONTEST

    _, batched = _batched(agenda)
    usual = [contest for contest in np.flatnonzero(~batched).tolist() if contest not in agenda.own_options]
    some = usual[:: len(usual) // _MOST_ESTIMATED + 1]
    seconds = sum(map(seconds_of, agenda.own_options)) + sum(map(seconds_of, some)) * len(usual) / max(
        len(some), 1
    )
    if agenda.together and batched.any():
        seconds += len(agenda.together.marks.choices) / _BATCHED_MARKS_PER_SECOND / num_threads()
    return seconds + min(int(batched.sum()), FIRST_CONTESTS) * _SECONDS_PER_CONTEST


def warm_up() -> None:
    """Compile and load the kernels for TREC runs and for batches."""
    always_compile()
    lines = (f"{size} Q0 d{at} {at} {-at} {run}\n" for size in (3, 30) for run in "ab" for at in range(size))
    runs = "".join(lines).encode()
    for method in batch.METHODS:
        rules = MeetingRules.parse({"all_questions": True, "method": method})
        count_meeting(read_agenda(io.BytesIO(runs), rules, {}), {}).report()


def _batched(agenda: Agenda) -> tuple[batch.Rules | None, NDArray[np.bool_]]:
    """The rules of the batch, if there is one, and which contests are in it."""
    together, usual = agenda.together, np.ones(len(agenda.questions), np.bool_)
    usual[list(agenda.own_options)] = False
    if together and usual.any() and not is_small(_steps_alone(together)):
        with in_question(agenda.questions[first := int(usual.argmax())]):
            options = agenda.options_of(first)
        if rules := _rules_of(options, together):
            usual &= batch.within_reach(together.batch, rules) & (together.sizes >= (options.seats or 1))
            return rules if usual.any() else None, usual
    return None, np.zeros_like(usual)


def _steps_alone(contests: Contests) -> float:
    return 1e6 * _SECONDS_PER_CONTEST * len(contests) + float(np.sum(contests.sizes**2.0))


def _rules_of(options: ElectionOptions, contests: Contests) -> batch.Rules | None:
    needs_more = (
        options.exclude or options.default_option or options.resamples or options.draw_seed is not None
    )
    if needs_more or options.method not in batch.METHODS or options.backend == "cuda":
        return None
    unranked = options.unranked or contests.unranked or "last"
    strength = options.strength or options.usual_strength
    return batch.Rules(options.method, strength, unranked == "last", options.rrf_k)
