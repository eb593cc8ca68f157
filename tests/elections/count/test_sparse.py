"""A count over the pairs that met gives what the count through the matrix gives."""

import io
import tracemalloc
from typing import get_args

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections import api, report
from tallytree.elections.count import tally
from tallytree.elections.options import ElectionOptions, Strength
from tallytree.errors import LimitError
from tallytree.progress import listening

METHODS = ["schulze", "bradley_terry", "copeland", "minimax"]
OF_THE_RUN = {"timings", "backend", "backend_reason", "fell_back"}


@pytest.fixture
def make_sparse(monkeypatch):
    """From the call on, every count that can be is sparse. With `listed`, its report is cut to that many."""

    def make_sparse(listed=None):
        monkeypatch.setattr(tally, "KEPT_CANDIDATES", 0)
        monkeypatch.setattr(tally, "_SPARSE_BATTLES_PER_SECOND", np.inf)
        if listed:
            monkeypatch.setattr(report, "WHOLLY_LISTED", listed)
            monkeypatch.setattr(report, "MOST_LISTED", listed)

    return make_sparse


def random_election(random):
    size, rows = int(random.integers(3, 14)), int(random.integers(1, 40))
    counts = random.integers(1, random.choice([2, 5, 3000]), rows)
    if random.random() < 0.4:
        sides = random.integers(0, size, (2, rows))
        return tt.Ballots.from_battles(*sides, size, counts, tied=random.random(rows) < 0.2)
    ranks = np.where(random.random((rows, size)) < 3 / size, random.integers(0, 4, (rows, size)), np.nan)
    names = random.permutation([f"tree {number}" for number in range(size)])
    return tt.Ballots.from_ranks(ranks, names, counts, no_opinion=random.random(ranks.shape) < 0.05)


def random_rules(random, ballots, method, strength):
    rules = {"method": method, "unranked": "ignored", "strength": strength}
    rules |= {"exclude": [ballots.candidates[1]]} if random.random() < 0.4 else {}
    rules |= {"seats": int(random.integers(1, len(ballots.candidates)))} if random.random() < 0.5 else {}
    return rules | ({"tie_break": "random_ballot", "seed": 7} if random.random() < 0.4 else {})


def saved(result, name, folder):
    result.save(folder / name)
    return (folder / name).read_bytes()


def all_about(result, folder):
    first, *_, last = result.candidates
    fields = result.report().model_dump(exclude=OF_THE_RUN)
    fields["warnings"] = [each for each in fields["warnings"] if "decided battles" not in each]
    del fields["warning_parts"], fields["options"]["backend"]
    return fields, result.why(last, first), saved(result, "ranking.csv", folder)


@pytest.mark.parametrize(
    ("method", "strength"),
    [(m, s) for m in METHODS for s in (get_args(Strength) if m in ("schulze", "minimax") else [None])],
)
def test_sparse_and_dense_give_the_same(method, strength, backend, make_sparse, tmp_path):
    random = np.random.default_rng(list(f"{method} {strength}".encode()))
    elections = [random_election(random) for _ in range(20 if strength else 40)]
    cases = [(ballots, random_rules(random, ballots, method, strength)) for ballots in elections]
    dense = [all_about(tt.rank(ballots, backend="cpu", **rules), tmp_path) for ballots, rules in cases]
    make_sparse()
    for (ballots, rules), expected in zip(cases, dense, strict=True):
        result = tt.rank(ballots, backend=backend, **rules)
        assert "links" not in result.timings
        assert result.backend == backend
        assert all_about(result, tmp_path) == expected, rules


@pytest.mark.parametrize("method", METHODS)
def test_a_large_log_goes_to_the_gpu_unasked_unless_it_has_no_room(method, gpu, set_limit, tmp_path):
    ballots = tt.Ballots.from_battles(*np.random.default_rng(0).integers(0, 200_000, (2, 2_000_000)))
    on_gpu = tt.rank(ballots, method)
    expected = all_about(on_gpu, tmp_path)
    set_limit(max_gpu_bytes=20 << 20)
    on_cpu = tt.rank(ballots, method)
    assert (on_gpu.backend, on_cpu.backend, on_cpu.fell_back) == ("cuda", "cpu", True)
    assert all_about(on_cpu, tmp_path) == expected


@pytest.mark.parametrize("rules", [{"resamples": 5, "seed": 1}, {"default_option": "0"}])
def test_rules_that_keep_much_for_each_candidate_are_sparse_below_the_limit(rules, make_sparse, tmp_path):
    ballots = tt.Ballots.from_battles(*np.random.default_rng(0).integers(0, 9, (2, 200)))
    dense = all_about(tt.rank(ballots, **rules), tmp_path)
    make_sparse()
    assert all_about(tt.rank(ballots, **rules), tmp_path) == dense


def test_bradley_terry_from_a_large_matrix_is_that_from_its_battles():
    sides, size = np.random.default_rng(0).integers(0, 2100, (2, 30_000)), 2100
    from_battles = tt.rank(tt.Ballots.from_battles(*sides, size), "bradley_terry")
    assert tt.rank(tt.Pairwise(from_battles.pairwise), "bradley_terry").scores == from_battles.scores


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rules", [{}, {"seats": 9}, {"seats": 9, "tie_break": "random_ballot", "seed": 1}])
def test_a_cut_report_has_the_top_and_the_rest_is_still_given(method, rules, make_sparse, tmp_path):
    ballots = tt.Ballots.from_battles(*np.random.default_rng(1).integers(0, 60, (2, 50)), 60)

    def answers(result):
        order = [name for tier in result.ranking for name in tier]
        pages = [result.ask("ranking", offset=offset, limit=25) for offset in (0, 25, 50, 99)]
        assert [row.candidate for page in pages for row in page.rows] == order
        assert [page.next_offset for page in pages] == [25, 50, None, None]
        whys = [result.why(order[at], order[at - 1]) for at in (20, 21, 59)]
        return pages, whys, saved(result, "ranking.csv", tmp_path), result.outcome

    whole = tt.rank(ballots, method, **rules)
    expected, full = answers(whole), whole.report()
    make_sparse(listed=13)
    result = tt.rank(ballots, method, **rules)
    assert answers(result) == expected
    cut = result.report()
    assert (full.omitted, cut.omitted["ranking"], cut.outcome) == ({}, 47, full.outcome)
    assert [place[:2] for place in cut.places()] == [place[:2] for place in full.places()][:13]
    for name in ("winners", "undecided", "smith_set", "schwartz_set", "scores"):
        own, all_of_it = (list(getattr(each, name) or ()) for each in (cut, full))
        assert (own, cut.omitted.get(name, 0)) == (all_of_it[:13], len(all_of_it[13:]))
    assert full.outcome.encode() in saved(result, "report.html", tmp_path)


@pytest.mark.parametrize("method", METHODS)
def test_a_large_field_takes_memory_for_its_battles_alone(method, tmp_path):
    size, heard = 140_000, []
    winners, losers = np.random.default_rng(0).integers(1, size, (2, 2 * size), np.int32)
    winners, losers = np.append(winners, np.zeros(size - 1, np.int32)), np.append(losers, np.arange(1, size))
    ballots = tt.Ballots.from_battles(winners, losers)
    assert np.shares_memory(ballots.battles.winners, winners)
    tt.rank(tt.Ballots.from_battles([0], [1], 3000), method).save(tmp_path / "report.html")  # compiles
    tracemalloc.start()
    with listening(lambda *progress: heard.append(progress)):
        result = tt.rank(ballots, method, backend="cpu", exclude=["5"])
    report_json = result.report().model_dump_json()
    page, rows = saved(result, "report.html", tmp_path), saved(result, "ranking.csv", tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * len(winners)
    assert (result.winners, result.condorcet_winner) == (["0"], "0")
    assert max(len(report_json), len(page)) < 200_000
    assert rows.count(b"\n") == size
    assert {"tally", "rank"} <= {stage for stage, _ in heard}
    assert "marks" not in vars(ballots)
    assert api.estimated_seconds(ballots, ElectionOptions.parse({"method": method})) < 2


@pytest.mark.parametrize(
    ("rules", "option", "words"),
    [
        ({"unranked": "last"}, "unranked", "set unranked=ignored"),
        ({"method": "ranked_pairs"}, "method", "set method=schulze or minimax"),
        ({"method": "instant_runoff", "unranked": "last"}, "method", ", and set unranked=ignored"),
        ({"matrices": True}, "matrices", "leave matrices unset"),
        ({"resamples": 10}, "resamples", "leave resamples unset"),
        ({"default_option": "0"}, "default_option", "leave default_option unset"),
    ],
)
def test_what_cannot_be_sparse_is_refused_before_any_count(rules, option, words):
    ballots, heard = tt.Ballots.from_battles([0], [1], 200_000), []
    if rules.get("unranked") == "last":  # which battles refuse
        ballots = tt.Ballots(ballots.candidates, ballots.marks)
    with listening(lambda *progress: heard.append(progress)), pytest.raises(LimitError) as refusal:
        tt.rank(ballots, **rules)
    assert (refusal.value.option, heard) == (option, [])
    assert "TALLYTREE_MAX_MATRIX_CANDIDATES" in str(refusal.value)
    assert words in str(refusal.value)
    assert api.estimated_seconds(ballots, ElectionOptions.parse(rules)) == 0


def test_a_matrix_that_memory_cannot_hold_names_the_sparse_way(monkeypatch):
    monkeypatch.setattr("tallytree.limits.usable_memory", lambda: 1 << 30)
    with pytest.raises(LimitError, match=r"GiB; to count only the pairs that met, set unranked=ignored"):
        tt.rank(tt.Ballots.from_ranks([[1, 2] + [np.nan] * 19_998]), "bradley_terry")


def test_a_large_result_has_its_analysis_and_no_matrix(tmp_path):
    result = tt.rank(tt.Ballots.from_battles([0, 1, 2], [1, 2, 0], 140_000))
    with pytest.raises(LimitError, match=r"ranking\.csv"):
        result.save(tmp_path / "pairwise.csv")
    assert not list(tmp_path.iterdir())
    analysis = result.ask("analysis")
    assert analysis.omitted == {"smith_set": 139_000, "schwartz_set": 139_000}
    assert {other.method for other in analysis.other_methods} >= {"minimax", "copeland", "bradley_terry"}
    assert analysis.alternatives[0].omitted == {"winners": 139_000}


def test_the_ballots_of_a_sparse_count_are_saved_in_proportion_to_its_battles(tmp_path):
    ballots = tt.Ballots.from_battles(*np.random.default_rng(0).integers(0, 3000, (2, 5000)))
    result = tt.rank(ballots, "copeland")
    assert len(saved(result, "ballots.json", tmp_path)) < 60 * 5000
    assert tt.rank(tt.read_ballots(tmp_path / "ballots.json"), "copeland").scores == result.scores


def test_a_file_of_battles_is_counted_as_its_arrays_are():
    sides = np.random.default_rng(0).integers(0, 3000, (2, 40_000))
    text = "winner,loser\n" + "".join(f"p{a},p{b}\n" for a, b in sides.T.tolist())
    from_file = tt.rank(tt.read_ballots(io.BytesIO(text.encode())), "bradley_terry")
    names = [f"p{number}" for number in range(3000)]
    assert from_file.scores == tt.rank(tt.Ballots.from_battles(*sides, names), "bradley_terry").scores
