"""Counts with decimals."""

import io
import json
import re
from decimal import Decimal

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections.formats import packed
from tallytree.elections.meetings.finished import IN_A_BATCH
from tallytree.elections.method_table import METHODS
from tallytree.errors import LimitError

SHARES = {
    "lines": "0.1: Ash > Birch\n0.20: Ash > Birch\n0.3: Birch > Ash\n",
    "blt": '2 1\n0.1 1 2 0\n0.2 1 2 0\n.3 2 1 0\n0\n"Ash"\n"Birch"\n"Trees"\n',
    "json": json.dumps(
        {
            "ballots": [
                {"count": count, "ranking": ranking}
                for count, ranking in ((0.1, ["Ash"]), (0.2, ["Ash"]), (0.3, ["Birch"]))
            ]
        }
    ),
    "table": "count,Ash,Birch\n0.1,1,2\n0.2,1,2\n0.3,2,1\n",
    "commas": "count;Ash;Birch\n0,1;1;2\n0,2;1;2\n0,3;2;1\n",
    "places": "votes,1st choice,2nd choice\n0.1,Ash,Birch\n0.2,Ash,Birch\n0.3,Birch,Ash\n",
    "schedule": "Voters,0.1,0.2,0.3\n1st,Ash,Ash,Birch\n2nd,Birch,Birch,Ash\n",
    "battles": "winner,loser,count\nAsh,Birch,0.1\nAsh,Birch,0.2\nBirch,Ash,0.3\n",
    "matrix": ",Ash,Birch\nAsh,0,0.3\nBirch,0.3,0\n",
}


def read(text, **options):
    return tt.read_ballots(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize("form", SHARES)
def test_shares_of_a_tenth_and_two_tenths_tie_with_three_tenths(form):
    result = tt.rank(read(SHARES[form]))
    assert result.winners == ["Ash", "Birch"]
    assert result.pairwise.tolist() == [[0, 0.3], [0.3, 0]]
    assert result.num_voters == (None if form == "matrix" else 0.6)
    assert "level, 0.3 to 0.3" in result.why("Ash", "Birch").sentence


@pytest.mark.parametrize(
    "counts", [[0.1, 0.2, 0.3], np.float32([0.1, 0.2, 0.3]), [Decimal("0.1"), Decimal("0.2"), Decimal("0.3")]]
)
def test_arrays_hold_shares(counts):
    ballots = tt.Ballots.from_ranks([[1, 2], [1, 2], [2, 1]], counts=counts)
    assert [ballot.voters for ballot in ballots] == [0.1, 0.2, 0.3]
    packed.write(ballots, file := io.BytesIO())
    assert tt.read_ballots(io.BytesIO(file.getvalue())).num_voters == 0.6
    assert len(tt.rank(ballots).winners) == 2


@pytest.mark.parametrize("method", METHODS)
def test_every_method_counts_shares_as_it_counts_their_thousandfold(method, tmp_path):
    random = np.random.default_rng(4)
    for _ in range(6):
        ranks, counts = np.argsort(random.random((6, 4))) + 1, random.choice([1, 100, 200, 300, 1250], 6)
        counts[0] = 1
        whole, shares = (
            tt.rank(tt.Ballots.from_ranks(ranks, "ABCD", each), method, seats=2)
            for each in (counts, counts / 1000)
        )
        assert (shares.ranking, shares.elected) == (whole.ranking, whole.elected)
        assert shares.undecided == whole.undecided
        assert np.array_equal(shares.pairwise, whole.pairwise / 1000)
        assert np.array_equal(shares.strongest_paths, whole.strongest_paths / 1000)
        assert shares.why("A", "B").votes == whole.why("A", "B").votes / 1000
        if method in ("borda", "rrf"):
            assert shares.scores == pytest.approx({name: n / 1000 for name, n in whole.scores.items()})
        for steps in ("locked_pairs", "worst_defeats", "seat_contests", "rounds"):
            for own, other in zip(getattr(shares, steps) or (), getattr(whole, steps) or (), strict=True):
                votes = other.votes
                expected = (
                    {name: n / 1000 for name, n in votes.items()} if steps == "rounds" else votes / 1000
                )
                assert own.votes == pytest.approx(expected, abs=1e-8)
    shares.save(tmp_path / "report.html")
    assert not re.search(
        r"\.\d*(0{9}[1-9]|9{9})", (tmp_path / "report.html").read_text().partition("<body")[2]
    )


def test_whole_counts_stay_whole_in_json():
    report = json.loads(tt.rank(read("3.0: A > B\n2: B > A\n"), "minimax").report().model_dump_json())
    assert [type(number) for number in (report["num_voters"], report["worst_defeats"][0]["votes"])] == [
        int
    ] * 2


def test_small_shares_are_shown_as_written(tmp_path):
    result = tt.rank(read("0.00003: A > B\n0.00001: B > A\n"), strength="margin")
    assert "a margin of 0.00002 " in result.why("A", "B").sentence
    result.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "0.00003–0.00001" in page and "e-05" not in page


@pytest.mark.parametrize("name", ["ballots.json", "ballots.blt", "pairwise.csv", "pairwise.npy"])
def test_downloads_keep_the_shares(name, tmp_path):
    result = tt.rank(read("1.125: A > B > C\n0.5: B > C\n0.5: B > C\n10: C > A\n"))
    result.save(tmp_path / name)
    back = tt.read_ballots(tmp_path / name, decimal="point" if name == "pairwise.csv" else None)
    assert tt.rank(back).pairwise.tolist() == result.pairwise.tolist()


def test_a_quorum_is_met_exactly():
    ballots = read("0.1: Yes > No\n0.7: Yes > No\n0.2: No > Yes\n")
    assert tt.rank(ballots, default_option="No", quorum=0.8).winners == ["Yes"]
    [dropped] = tt.rank(ballots, default_option="No", quorum=0.81).dropped
    assert dropped.reason.startswith("0.8 to 0.2 ")


@pytest.mark.parametrize("text", ["1.250: A > B\n950: B > A\n", "count,A,B\n1.250,1,2\n950,2,1\n"])
def test_a_point_that_may_separate_thousands_is_asked_about(text):
    with pytest.raises(tt.InputError) as refusal:
        read(text)
    assert refusal.value.option == "decimal"
    assert [read(text, decimal=mark).num_voters for mark in ("point", "comma")] == [951.25, 2200]
    assert read(text.replace("950", "0.5")).num_voters == 1.75


@pytest.mark.parametrize("header", ["Share", "Ownership %", "Miteigentumsanteil"])
def test_a_column_of_shares_is_not_passed_over(header):
    text = f"{header},1st choice,2nd choice\n0.6,Ash,Birch\n0.15,Birch,Ash\n0.25,Birch,Ash\n"
    with pytest.raises(tt.InputError) as refusal:
        read(text)
    assert tt.rank(read(text, **refusal.value.readings[0].options)).winners == ["Ash"]


OWNERS = "Unit,Share,Ash,Birch,Cedar,Dale\n" + "".join(
    f"{n}A,{1 + n * 0.173:.4f},{ranks}\n"
    for n, ranks in enumerate(["3,,1,2", "2,1,,3", ",1,2,", "1,2,3,4"] * 3)
)


def test_small_shares_beside_ranks_leave_no_doubt_that_the_rows_are_ballots():
    with pytest.raises(tt.InputError) as refusal:
        read(OWNERS)
    assert refusal.value.readings[0].options["count"] == "Share"
    assert "row_per_candidate" not in str([each.options for each in refusal.value.readings])


def test_no_reading_lists_the_marks_of_rows_that_may_be_voters():
    with pytest.raises(tt.InputError) as refusal:
        read("Flat,Ash,Birch,Cedar\n1A,7,9,9\n1B,2,2,8\n2A,5,1,1\n2B,9,4,4\n")
    by_column = [each for each in refusal.value.readings if each.options["layout"] == "row_per_candidate"]
    assert by_column and not any(each.examples for each in by_column)


@pytest.mark.parametrize(
    "make",
    [
        lambda: tt.Ballots.from_ranks([[1, 2]], counts=[1 / 3]),
        lambda: tt.Ballots.from_ranks([[1, 2]], counts=[Decimal("0.10000000000000000001")]),
        lambda: tt.Ballots.from_ranks([[1, 2]] * 3, counts=[4e13, 7e13, 0.5]),
        lambda: read("0.10000000000000000001: A > B\n"),
        lambda: read("9007199254740993: A > B\n0.5: B > A\n"),
        lambda: read("count,A,B\n0.10000000000000000001,1,2\n1,2,1\n"),
    ],
)
def test_counts_that_cannot_be_exact_are_refused(make):
    with pytest.raises(LimitError, match=r"more than 15 digits.*round"):
        make()


def test_shares_are_not_resampled():
    with pytest.raises(tt.InputError, match="whole voters"):
        tt.rank(read(SHARES["lines"]), resamples=10)


@pytest.mark.parametrize("method", ["schulze", "borda", "rrf"])
def test_many_contests_count_shares_as_each_alone_does(method, tmp_path):
    rows = [
        f"Q{n},{share},{ranks}"
        for n in range(30)
        for share, ranks in (("0.1", "1,2"), ("0.2", "1,2"), ("0.3", "2,1"))
    ]
    (path := tmp_path / "shares.csv").write_text("\n".join(["question,count,Ash,Birch", *rows]))
    meeting = tt.rank_questions(path, method=method, count="count", question_column="question")
    alone = tt.rank(tt.read_ballots(path, count="count", question="Q7"), method)
    together = meeting.results["Q7"]
    assert together.backend_reason == IN_A_BATCH.reason
    assert (together.winners, together.num_voters, together.scores) == (["Ash", "Birch"], 0.6, alone.scores)
