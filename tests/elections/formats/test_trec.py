import gzip
import io

import numpy as np
import pytest

import tallytree as tt
from tallytree.io import pieces
from tests.elections.meetings.runs import file_of, lines_of, random_runs, written

RUNS = """\
7 Q0 ash 1 9.5 first
7 Q0 elm 2 8 first
7 Q0 fir 3 8 first
8 Q0 oak 1 2e-1 first
8 Q0 ash 2 -1 first
7 Q0 fir 1 0.9 second
7 Q0 yew 2 0.1 second
8 Q0 ash 1 3 second
"""


def lists_in(ballots):
    return sorted(
        [sorted(ballots.candidates[at] for at in tier) for tier in ballot.tiers] for ballot in ballots
    )


def fused(text, **options):
    return written(tt.rank_questions(file_of(text), **options), "run.trec")


def test_a_query_is_a_contest_among_its_own_documents():
    ballots = tt.read_ballots(file_of(RUNS), question="7")
    assert (ballots.reading.format, ballots.candidates) == ("trec", ("ash", "elm", "fir", "yew"))
    assert lists_in(ballots) == [[["ash"], ["elm", "fir"]], [["fir"], ["yew"]]]
    assert (ballots.warnings, tt.rank(ballots).other_questions) == ((), ["8"])
    by_rank = tt.read_ballots(file_of(RUNS), question="7", best="lowest")
    assert lists_in(by_rank)[0] == [["ash"], ["elm"], ["fir"]]


def test_one_election_needs_its_query_and_the_refusal_names_the_way_to_all():
    with pytest.raises(tt.InputError, match="rank_questions") as refusal:
        tt.read_ballots(file_of(RUNS))
    assert (refusal.value.option, refusal.value.choices) == ("question", ("7", "8"))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "  \t ").replace("\n", " \r\n\r\n "),
        lambda text: text.replace(" Q0 ", " 0 "),
        lambda text: text.replace(" 1 ", " 0 ").replace(" 9.5 ", " +9.5 ").replace(" -1 ", " -inf "),
        lambda text: "# two runs\n" + text.replace("7 Q0 fir 1", "\ufeff7 Q0 fir 1").rstrip(),
        lambda text: "qid Q0 docno rank score tag\n" + text,
    ],
    ids=["tabs", "spaces and blank lines", "no Q0", "ranks from 0", "joined files", "header"],
)
def test_the_ways_that_programs_write_runs(change):
    assert fused(change(RUNS)) == fused(RUNS)


def test_gzip_files_can_be_joined():
    first, second = RUNS[:50].encode(), RUNS[50:].encode()
    meeting = tt.rank_questions(io.BytesIO(gzip.compress(first) + gzip.compress(second)))
    assert written(meeting, "run.trec") == fused(RUNS)


@pytest.mark.parametrize("method", ["schulze", "borda", "rrf", "copeland"])
def test_the_order_of_the_lines_changes_nothing(method, monkeypatch):
    monkeypatch.setattr(pieces, "_FIRST_PIECE_BYTES", 300)
    monkeypatch.setattr(pieces, "_PIECE_BYTES", 1000)
    lines = lines_of(runs := random_runs(0, levels=2))
    shuffled = np.random.default_rng(0).permutation(lines)
    assert sorted(fused(shuffled, method=method).splitlines()) == sorted(
        fused(lines, method=method).splitlines()
    )
    for query, lists in runs.items():
        expected = [
            [
                sorted(name for name in own if own[name] == score)
                for score in sorted({*own.values()}, reverse=True)
            ]
            for own in lists.values()
        ]
        assert lists_in(tt.read_ballots(file_of(shuffled), question=query)) == sorted(expected)


@pytest.mark.parametrize("rules", [{}, {"tie_break": "borda"}, {"method": "minimax"}], ids=str)
def test_the_fused_run_goes_by_tier_then_by_borda_and_then_by_name(rules):
    lines = lines_of(random_runs(1, runs=3, levels=2))
    rows = [line.split() for line in fused(lines, **rules).splitlines()]
    for query in ("q0", "q1", "q2", "q3"):
        ballots = tt.read_ballots(file_of(lines), question=query)
        tiers, points = tt.rank(ballots, **rules).report().tier_by_name(), tt.rank(ballots, "borda").scores
        order = sorted(tiers, key=lambda name: (tiers[name], -points[name], name))
        expected = [["Q0", name, f"{at + 1}", f"{len(order) - at}"] for at, name in enumerate(order)]
        assert [row[1:5] for row in rows if row[0] == query] == expected


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (
            "7 Q0 ash 4 1 first\n",
            'a document is repeated in 1 list, as on line 9 for "7"; its best place counted',
        ),
        ("8 Q0 elm 3 5 first\n", "the ranks contradict the scores in 1 list"),
        ("8 Q0 elm 2 3 second\n", "all scores are equal in 1 list"),
        ("9 Q0 elm 1 3 second\n", 'some list none for 1 of the queries: "9"'),
    ],
)
def test_what_is_unusual_is_said(more, said):
    meeting = tt.rank_questions(file_of(RUNS + more))
    assert len(meeting.warnings) == 1 and said in meeting.warnings[0]
    assert meeting.results["7"].ranking == tt.rank_questions(file_of(RUNS)).results["7"].ranking


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (RUNS + "8 Q0 elm 2 first\n", "line 9: .* this has 5"),
        (RUNS.rstrip() + RUNS, "line 8: .* may lack its last line end"),
        (RUNS + "\n8 Q0 elm 2 NaN first\n", 'line 10: in the question "8", the score'),
        (RUNS + "8 Q0 elm two 1 first\n", 'line 9: in the question "8", the rank'),
        (RUNS.replace("second", "first"), 'line 6: in the question "7", .* two runs seem to share a name'),
        ("7 Q0 ash 0 2 first\n7 Q0 elm 0 1 first\n7 Q0 elm 0 9 first\n", "two runs seem to share a name"),
        (RUNS.replace("\n", " try\n"), "line 1: .* this has 7"),
        ("7 Q0 ash 1 9,5 first\n7 Q0 elm 2 8,5 first\n", 'line 1: in the question "7", the score'),
    ],
    ids=["short", "glued", "score", "rank", "one name", "one name and no ranks", "all long", "commas"],
)
def test_a_bad_line_is_refused_without_its_runs_name(text, said):
    with pytest.raises(tt.InputError, match=said) as refusal:
        tt.rank_questions(file_of(text))
    assert "first" not in str(refusal.value)


def test_only_runs_have_a_fused_run(tmp_path):
    with pytest.raises(tt.InputError, match="its file holds no TREC runs"):
        tt.rank_questions(file_of("Q [A],Q [B]\n1,2\n")).save(tmp_path / "run.trec")
    assert not list(tmp_path.iterdir())
