"""Contests that are read and counted together give what each gives alone."""

import csv
import io
from typing import get_args

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections.options import Strength
from tallytree.kernels.contests import batch
from tallytree.progress import listening
from tests.elections.meetings.runs import file_of, lines_of, random_runs, written

RULES = [
    *({"strength": s, "unranked": u} for s in get_args(Strength) for u in ("last", "ignored")),
    *({"method": "borda", "unranked": unranked} for unranked in ("last", "ignored")),
    {"method": "rrf", "rrf_k": 1, "tie_break": "borda"},
    {"tie_break": "borda", "seats": 2},
    {"seats": 2},
]
PLAN = {"layout": "row_per_mark", "best": "lowest", "no_mark": [""]}


def long_table(seed, contests=40):
    """Polls of all shapes, with ties, blanks, no opinions and weights. Each has its own lines."""
    random, polls = np.random.default_rng(seed), {}
    for poll in range(contests):
        size, voters = random.choice([2, 5, 14, 70, 150]), random.choice([1, 2, 3, 6, 15, 25])
        rows = polls[f"Poll {poll}"] = []
        for voter in range(voters):
            count = random.choice([0, 1, 1, 2, 9]) if poll % 3 == 0 and voter else 1
            for at in random.permutation(size)[: random.integers(2, size + 1)]:
                mark = random.choice([random.integers(1, size + 1), "no opinion", ""], p=[0.9, 0.05, 0.05])
                rows.append(f"Poll {poll},v{voter},Name {at + poll},{mark},{count}\n")
    return "question,voter,candidate,rank,count\n", polls


def standing(result):
    return {
        "ranking": list(map(set, result.ranking)),
        "scores": {name: f"{score:.10g}" for name, score in (result.scores or {}).items()},
        "seats": [set(result.elected or ()), set(result.undecided or ())],
        "broken": list(map(set, result.ties_broken)),
        "facts": (result.condorcet_winner, result.num_voters),
    }


def rows_in(text):
    return sorted(map(tuple, list(csv.reader(io.StringIO(text)))[1:]))


@pytest.fixture(scope="module")
def polls():
    header, polls = long_table(1)
    alone = {name: tt.read_ballots(file_of([header, *rows]), **PLAN) for name, rows in polls.items()}
    mixed = np.random.default_rng(0).permutation([row for rows in polls.values() for row in rows])
    return "".join([header, *mixed]), alone


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_a_batch_equals_the_count_of_each_contest(polls, rules, monkeypatch):
    monkeypatch.setattr(batch, "_MARKS_PER_GROUP", 1000)
    text, alone = polls
    meeting = tt.rank_questions(file_of(text), **PLAN, **rules)
    assert not meeting.finished().alone and meeting.results.keys() == alone.keys()
    expected = []
    for question, ballots in alone.items():
        result = tt.rank(ballots, **rules)
        assert standing(meeting.results[question]) == standing(result), question
        expected += [(question, str(place), *rest) for place, *rest in result.brief().report().places()]
    assert [row[:4] for row in rows_in(written(meeting, "ranking.csv"))] == sorted(expected)


@pytest.mark.parametrize("strength", get_args(Strength))
@pytest.mark.parametrize("runs", [2, 5, 12])
def test_deep_runs_equal_the_count_of_each(strength, runs):
    text = lines_of(random_runs(runs, queries=6, runs=runs, depth=250, pool=500, levels=50))
    meeting = tt.rank_questions(file_of(text), strength=strength)
    assert not meeting.finished().alone
    for at, result in enumerate(meeting.results.values()):
        assert result.ranking == tt.rank(meeting.finished().agenda.ballots(at), strength=strength).ranking


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("question,winner,loser", "{question},{0},{1}"),
        ("question,1st choice,2nd choice,3rd choice,4th choice", "{question},{0},,,{1}"),
        ("question,ranking", "{question},{0} > {1} = {2}"),
        ("question,Ash,Elm,Fir", "{question},{ranks}"),
    ],
)
def test_every_layout_with_a_row_for_each_ballot_is_read_once(header, row):
    random, rows = np.random.default_rng(0), []
    for _ in range(7):
        for poll in range(25):
            names = [f"Tree {chr(ord('A') + (poll + at) % 9)}" for at in random.permutation(3)]
            ranks = ",".join(map(str, random.permutation(3) + 1))
            rows.append(row.format(*names, question=f"Poll {poll}", ranks=ranks) + "\n")
    text = [header, "\n", *rows]
    meeting = tt.rank_questions(file_of(text), question_column="question")
    assert meeting.reading and len(meeting.results) == 25
    for question in ("Poll 0", "Poll 13", "Poll 24"):
        alone = tt.rank(tt.read_ballots(file_of(text), question_column="question", question=question))
        assert standing(meeting.results[question]) == standing(alone)


def test_other_methods_and_own_options_join_the_same_files(polls):
    text, alone = polls
    own = {"Poll 7": {"method": "copeland"}, "Poll 8": {"best": "highest"}, "Poll 11": {"resamples": 3}}
    meeting = tt.rank_questions(file_of(text), own, **PLAN)
    assert meeting.results["Poll 7"].scores == tt.rank(alone["Poll 7"], "copeland").scores
    reversed_ = tt.read_ballots(file_of(text), **PLAN | {"question": "Poll 8", "best": "highest"})
    assert standing(meeting.results["Poll 8"]) == standing(tt.rank(reversed_))
    rows = list(csv.DictReader(io.StringIO(written(meeting, "ranking.csv"))))
    assert list(dict.fromkeys(row["question"] for row in rows)) == list(meeting.results)
    assert {row["question"] for row in rows if row["score"]} == {"Poll 7"}
    assert {row["question"] for row in rows if row["best_place"]} == {"Poll 11"}
    minimax = tt.rank_questions(file_of(text), **PLAN, method="minimax")
    assert {each.question: set(each.winners) for each in minimax.report().contests} == {
        question: set(tt.rank(ballots, "minimax").winners) for question, ballots in alone.items()
    }


def small_polls(*more):
    rows = (
        f"P{poll},v{v},{name},{1 + (v + at) % 2}\n"
        for poll in range(600)
        for v in (1, 2, 3)
        for at, name in enumerate("AB")
    )
    return file_of(["question,voter,candidate,rank\n", *rows, *more])


@pytest.mark.parametrize(
    ("more", "options", "said"),
    [
        (["Last,v1,A,1\n"], {"seats": 2}, 'in the question "Last", seats is 2, and only 1 stand'),
        (["P77,v4,A,soon\n"], {}, 'line 3602: in the question "P77", '),
        ([",v4,A,1\n"], {}, 'line 3602: the cell under "question" names no question'),
        (["Last,v1,,1\n"], {}, 'in the question "Last", there are no candidates'),
    ],
)
def test_one_bad_contest_among_many_is_named(more, options, said):
    with pytest.raises(tt.InputError) as refusal:
        tt.rank_questions(small_polls(*more), **options)
    assert said in str(refusal.value)


def test_a_large_meeting_reports_briefly_and_analyses_on_request():
    heard = []
    with listening(lambda *event: heard.append(event)):
        meeting = tt.rank_questions(small_polls("p5,v9,C,1\n"))
    assert ("count", 1.0) in heard
    report = meeting.report()
    assert report.num_contests == len(report.contests) == 600
    assert (report.contests[5].num_candidates, report.contests[5].alternatives) == (3, None)
    assert meeting.results["P5"].report().alternatives
    assert "This report shows the first 200." in written(meeting, "meeting.html")
