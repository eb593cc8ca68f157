import csv
import io

import numpy as np
import pytest
from scipy.stats import binom

import tallytree as tt
from tallytree.elections.merged_ballots import merged
from tallytree.kernels.schulze import retally
from tests.elections.count.methods.test_other_methods import SINGLE_WINNER, TENNESSEE, read
from tests.paths import ROOT

BATTLES = ROOT / "examples" / "battles.csv"


@pytest.mark.parametrize("method", SINGLE_WINNER)
def test_two_candidates_follow_the_binomial(backend, method):
    first, second = tt.rank(read("56: A>B\n45: B>A"), method, resamples=500, backend=backend).intervals
    assert first.first == pytest.approx(binom.sf(50, 101, 56 / 101), abs=0.05)
    assert first.first + second.first == pytest.approx(1)
    assert (first.candidate, first.best_place, first.worst_place) == ("A", 1, 2)


def test_scores_have_the_binomials_range():
    first, _ = tt.rank(read("700: A>B\n300: B>A"), "bradley_terry", resamples=600).intervals
    wins = binom.ppf([0.025, 0.975], 1000, 0.7)
    assert [first.low, first.high] == pytest.approx(1000 + 200 * np.log10(wins / (1000 - wins)), abs=2)
    assert (first.best_place, first.worst_place, first.first) == (1, 1, 1)


def test_the_seed_alone_fixes_them(backend):
    def firsts(text, **rules):
        return {i.candidate: i.first for i in tt.schulze(read(text), resamples=200, **rules).intervals}

    one_by_one = [line.split(": ")[1] for line in TENNESSEE.split("\n") for _ in range(int(line[:2]))]
    expected = {
        "Nashville": 0.9475,
        "Chattanooga": 0.0,
        "Knoxville": 0.0,
        "Memphis": 0.0525,
    }  # on any machine
    assert (
        firsts(TENNESSEE, seed=7, backend=backend) == firsts("\n".join(one_by_one[::-1]), seed=7) == expected
    )
    assert firsts(TENNESSEE, seed=8) != expected


def test_a_long_battle_log_merges_as_any_ballots_do():
    head, *rows = BATTLES.read_text().splitlines()
    battles = read("\n".join([head, *rows, "wren,ibis,"]))
    ranks = np.full((len(battles), len(battles.candidates) + 20), np.nan)
    for row, ballot in zip(ranks, battles, strict=True):
        for place, tier in enumerate(ballot.tiers):
            row[tier] = place
    wide = tt.Ballots.from_ranks(ranks, [*battles.candidates, *(f"z{n}" for n in range(20))])
    assert list(merged(battles)) == list(merged(wide))


def test_the_downloads_show_them(tmp_path):
    result = tt.rank(tt.read_ballots(BATTLES), "bradley_terry", resamples=50)
    result.save(tmp_path / "ranking.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "ranking.csv").read_text("utf-8-sig"))))
    assert [(row["candidate"], float(row["score"])) for row in rows] == list(result.scores.items())
    assert [(float(r["low"]), int(r["worst_place"])) for r in rows] == [
        (i.low, i.worst_place) for i in result.intervals
    ]
    result.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count('class="bar"') == 6


def test_a_matrix_is_resampled_as_battles():
    result = tt.schulze(tt.Pairwise([[5, 90], [10, 0]]), resamples=40)
    assert result.intervals[0].first == 1 and "no ballots" in result.warnings[0]


def test_what_cannot_be_resampled_is_refused_at_once():
    with pytest.raises(tt.InputError, match="resamples works only with"):
        tt.rank(read(TENNESSEE), "schulze_stv", seats=2, resamples=10)
    with pytest.raises(tt.InputError, match="100000"):
        tt.schulze(read(TENNESSEE), resamples=10**6)
    large = tt.Ballots.from_ranks(np.random.default_rng(0).random((9, 1000)))
    with pytest.raises(tt.InputError, match="TALLYTREE_MAX_RESAMPLING_SECONDS"):
        tt.rank(large, "bradley_terry", resamples=100_000)


@pytest.mark.parametrize(("battles", "unranked"), [(False, "last"), (False, "ignored"), (True, "ignored")])
def test_tallies_in_batches_change_nothing(battles, unranked, monkeypatch):
    ranks = np.random.default_rng(0).integers(0, 4, (50, 70)).astype(float)
    ballots = (
        tt.read_ballots(BATTLES) if battles else tt.Ballots.from_ranks(np.where(ranks > 2, np.nan, ranks))
    )
    together = tt.rank(ballots, "bradley_terry", unranked=unranked, resamples=20).intervals
    monkeypatch.setattr(retally, "_MOST_CELLS", 0)
    assert tt.rank(ballots, "bradley_terry", unranked=unranked, resamples=20).intervals == together
