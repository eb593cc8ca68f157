"""Counts every contest of a meeting."""

from tallytree.elections import api
from tallytree.elections.meetings.agenda import Agenda, in_question
from tallytree.elections.meetings.finished import FinishedMeeting
from tallytree.elections.result import ElectionResult
from tallytree.kernels.backend import Ran
from tallytree.progress import advance, listening, stage

_SECONDS_PER_CONTEST = 0.003  # the Python around one count and its report
_MOST_ESTIMATED = 20  # contests; the others are taken to be like them


def count_meeting(agenda: Agenda, timings: dict[str, float]) -> FinishedMeeting:
    results: dict[int, ElectionResult] = {}
    with stage("count", timings):
        alone = range(len(agenda.questions))
        for contest in alone:
            advance(len(results) / len(alone))
            with in_question(agenda.questions[contest]), listening(lambda *_: None):
                results[contest] = api.count_election(agenda.ballots(contest), agenda.options_of(contest), {})
    ran = max(
        (Ran(each.backend, each.backend_reason, each.fell_back) for each in results.values()),
        key=lambda ran: (ran.backend == "cuda", ran.fell_back),
    )
    return FinishedMeeting(agenda, results, ran, timings)


def estimated_seconds(agenda: Agenda) -> float:
    """Roughly how long the count and its report take on this machine's CPU."""

    def seconds_of(contest: int) -> float:
        with in_question(agenda.questions[contest]):
            own = api.estimated_seconds(agenda.ballots(contest), agenda.options_of(contest))
        return own + _SECONDS_PER_CONTEST

    usual = [contest for contest in range(len(agenda.questions)) if contest not in agenda.own_options]
    some = usual[:: len(usual) // _MOST_ESTIMATED + 1]
    return sum(map(seconds_of, agenda.own_options)) + sum(map(seconds_of, some)) * len(usual) / max(
        len(some), 1
    )
