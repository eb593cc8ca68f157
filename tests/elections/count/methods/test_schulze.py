import numpy as np
import pytest

import tallytree as tt
from tallytree.kernels.schulze import dispatch, ranking, strengths
from tallytree.kernels.schulze.host_matrix import HostMatrix
from tallytree.kernels.schulze.marks import are_strict
from tallytree.progress import listening
from tests.elections import definition


def assert_by_definition(result, counts, strength="winning_votes"):
    paths = definition.paths(counts, strength)
    np.testing.assert_array_equal(result.pairwise, counts)
    np.testing.assert_array_equal(result.strongest_paths, paths)
    np.testing.assert_array_equal(result.tiers, definition.tiers(paths))


def random_counts(rng, size, largest):
    counts = rng.integers(0, largest, (size, size), endpoint=True)
    counts *= rng.random((size, size)) < rng.choice([2 / size, 0.3, 1])
    np.fill_diagonal(counts, 0)
    return counts


def test_the_worked_example_with_45_voters(backend):
    orders = {"ACBED": 5, "ADECB": 5, "BEDAC": 8, "CABED": 3, "CAEBD": 7, "CBADE": 2, "DCEBA": 7, "EBADC": 8}
    ranks = [[order.index(name) for name in "ABCDE"] for order in orders]
    result = tt.schulze(tt.Ballots.from_ranks(ranks, "ABCDE", list(orders.values())), backend=backend)
    assert result.ranking == [["E"], ["A"], ["C"], ["B"], ["D"]]
    assert result.strongest_paths[0].tolist() == [0, 28, 28, 30, 24]
    assert (result.winners, result.num_voters, result.backend) == (["E"], 45, backend)


@pytest.mark.parametrize("unranked", ["last", "ignored"])
@pytest.mark.parametrize("strength", definition.STRENGTHS)
def test_random_ballots(backend, strength, unranked):
    rng = np.random.default_rng(1)
    for _ in range(40):
        size, rows = rng.choice([1, 2, 5, 9, 33, 70, 131]), rng.integers(1, 30)
        ranks = rng.integers(0, rng.choice([2, 5, 1000]), (rows, size)) * rng.choice([1, 0.37])
        ranks[rng.random(ranks.shape) < rng.choice([0, 0.4, 0.97])] = np.nan
        silent = rng.random(ranks.shape) < rng.choice([0, 0.02])
        counts = rng.integers(1, rng.choice([2, 4000, 10**7, 10**17]), rows)
        ballots = tt.Ballots.from_ranks(ranks, counts=counts, no_opinion=silent)
        result = tt.schulze(ballots, strength, backend, unranked=unranked)
        assert_by_definition(result, definition.pairwise(ranks, counts, unranked, silent), strength)


@pytest.mark.parametrize("voters", [2**16 - 1, 2**16, 2**32 - 1, 2**32, 2**63 - 1])
def test_counts_at_the_edge_of_each_width(backend, voters):
    for size in (3, 200):  # the dense tally, and the sparse one
        ranks = np.full((2, size), np.nan)
        ranks[:, :3] = [[0, 1, 2], [0, 2, 1]]
        result = tt.schulze(tt.Ballots.from_ranks(ranks, counts=[voters - 1, 1]), backend=backend)
        assert_by_definition(result, definition.pairwise(ranks, [voters - 1, 1]))


def test_many_voters_go_through_in_batches(backend):
    rng = np.random.default_rng(2)
    ranks = rng.integers(0, 6, (2_500_000, 4), dtype=np.int8)
    expected = [[np.count_nonzero(ranks[:, a] < ranks[:, b]) for b in range(4)] for a in range(4)]
    assert tt.schulze(tt.Ballots.from_ranks(ranks), backend=backend).pairwise.tolist() == expected


@pytest.mark.parametrize(
    "strength",
    definition.STRENGTHS,
)
@pytest.mark.parametrize("largest", [3, 60_000, 2**31, 2**62])
def test_matrices_of_several_tiles(backend, strength, largest):
    counts = np.random.default_rng(3).integers(0, largest, (389, 389))
    np.fill_diagonal(counts, 0)
    assert_by_definition(tt.schulze(tt.Pairwise(counts), strength, backend), counts, strength)


@pytest.mark.parametrize("directly", [1, 4])
def test_bisection_gives_the_tiers_of_the_definition(backend, directly, monkeypatch):
    monkeypatch.setattr(ranking, "RANKED_DIRECTLY", directly)
    monkeypatch.setattr(ranking, "_SAMPLED", 9)
    rng = np.random.default_rng(4)
    for _ in range(200):
        counts = random_counts(rng, rng.integers(1, 30), rng.choice([1, 2, 5, 30, 10**6]))
        result = tt.schulze(tt.Pairwise(counts), backend=backend)
        np.testing.assert_array_equal(result.tiers, definition.tiers(definition.paths(counts)))


@pytest.mark.parametrize("noise", [0, 3, 40, 10_000])
@pytest.mark.parametrize("places", [3, 700])
def test_ballots_that_mostly_agree_or_mostly_tie(backend, noise, places):
    rng = np.random.default_rng(5)
    ranks = (rng.permutation(700) + rng.normal(0, noise, (8, 700))) * places // 700
    result = tt.schulze(tt.Ballots.from_ranks(ranks), backend=backend)
    assert_by_definition(result, definition.pairwise(ranks, [1] * 8))


@pytest.mark.parametrize("voters", [3, 2**16, 2**40])
@pytest.mark.parametrize("tied", [False, True])
def test_strict_ballots_need_only_half_of_the_tally(backend, voters, tied, monkeypatch):
    monkeypatch.setattr(dispatch, "HALVED_FROM", 1)
    ranks = np.random.default_rng(0).permuted(np.tile(np.arange(301), (5, 1)), axis=1)
    ranks[-1, -1] = ranks[-1, 0 if tied else -1]
    ballots = tt.Ballots.from_ranks(ranks, counts=[voters] * 5)
    assert are_strict(ballots.marks, 301) != tied
    assert np.array_equal(
        tt.schulze(ballots, backend=backend).pairwise, definition.pairwise(ranks, [voters] * 5)
    )


class BitsOnHost:
    def __init__(self, matrix, least):
        self.links = matrix._cells >= least

    def neighbours(self, sets):
        starts, ends = np.unpackbits(sets.view(np.uint8), axis=1, bitorder="little").astype(bool)
        found = self.links[starts].any(axis=0), self.links[:, ends].any(axis=1)
        return np.packbits(found, axis=1, bitorder="little").view(np.uint64)


@pytest.mark.parametrize("seed", range(6))
def test_trimming_gives_the_tiers_of_the_definition(backend, seed, monkeypatch):
    monkeypatch.setattr(ranking, "TRIMMED_FROM", 20)
    monkeypatch.setattr(ranking, "RANKED_DIRECTLY", 10)
    monkeypatch.setattr(HostMatrix, "bits_at_least", lambda matrix, least: BitsOnHost(matrix, least))
    rng = np.random.default_rng(seed)
    ranks = rng.random((25, 300)) + np.arange(300) // 30 * (seed % 3) / 4
    result = tt.schulze(tt.Ballots.from_ranks(ranks), backend=backend)
    assert np.array_equal(result.tiers, definition.tiers(definition.paths(result.pairwise)))


def test_ratios_too_close_for_floats(backend):
    for big in (2**31, 2**61):
        counts = np.array([[0, big + 1, big - 2], [big, 0, big], [big - 1, big - 1, 0]])
        assert tt.schulze(tt.Pairwise(counts), "ratio", backend).ranking == [["1"], ["2"], ["0"]]


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "i4", ">u4", "i8", "u8", "f8"])
def test_strongest_paths_takes_any_array_and_leaves_it_alone(backend, dtype):
    counts = np.random.default_rng(6).integers(0, 200, (140, 140)).astype(dtype).T
    before = counts.copy()
    np.testing.assert_array_equal(tt.strongest_paths(counts, backend), definition.paths(before.astype(int)))
    np.testing.assert_array_equal(counts, before)


def test_excluding_is_the_same_as_never_standing(backend):
    rng = np.random.default_rng(7)
    ranks = rng.integers(0, 9, (30, 9)).astype(float)
    ranks[rng.random(ranks.shape) < 0.2] = np.nan
    silent = rng.random(ranks.shape) < 0.1
    ballots = tt.Ballots.from_ranks(ranks, no_opinion=silent)
    kept = [1, 2, 6, 8]
    for election in (ballots, tt.Pairwise(tt.schulze(ballots).pairwise)):
        result = tt.schulze(election, backend=backend, exclude=["0", "3", "4", "5", "7"])
        assert result.candidates == ["1", "2", "6", "8"]
        assert_by_definition(result, definition.pairwise(ranks[:, kept], [1] * 30, "last", silent[:, kept]))


def test_ranks_too_large_for_floats_stay_apart():
    assert tt.schulze(tt.Ballots.from_ranks([[2**60 + 1, 2**60]])).ranking == [["1"], ["0"]]


def test_progress_runs_through_each_stage(backend):
    heard = []
    with listening(lambda stage, fraction: heard.append((stage, fraction))):
        result = tt.schulze(tt.Ballots.from_ranks(np.random.default_rng(8).random((9, 300))), backend=backend)
        assert result.strongest_paths.any()
    assert {("tally", 1.0), ("rank", 1.0), ("paths", 1.0)} <= set(heard)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: tt.Pairwise([[0, 1, 2], [1, 0, 2]]), "square"),
        (lambda: tt.Pairwise([[0, -1], [1, 0]]), "negative"),
        (lambda: tt.Pairwise([[0, 1 / 3], [1, 0]]), "digits"),
        (lambda: tt.Pairwise([[0, 1], [1, 0]], ["Ash", "Ash"]), "two candidates"),
        (lambda: tt.Ballots.from_ranks([[1, 2], [1]]), "one length"),
        (lambda: tt.Ballots.from_ranks(np.empty((0, 3))), "no ballots"),
        (lambda: tt.Ballots.from_ranks([[1, 2]], counts=[1, 2]), "one number for each"),
        (lambda: tt.Ballots.from_ranks([[1, 2]] * 2, counts=[2**62] * 2), "add up"),
        (lambda: tt.schulze([[1, 2]]), "from_ranks"),
        (lambda: tt.schulze(tt.Pairwise([[0]]), strength="best"), "winning_votes"),
        (lambda: tt.schulze(tt.Pairwise([[0]]), exclud=["0"]), "did you mean exclude"),
        (lambda: tt.schulze(tt.Pairwise([[0]], ["Birch"]), exclude=["Brich"]), 'did you mean "Birch"'),
        (lambda: tt.schulze(tt.Pairwise([[0]]), exclude=["0"]), "every candidate"),
    ],
)
def test_bad_input_is_refused_with_its_cause(attempt, cause):
    with pytest.raises(tt.InputError, match=cause):
        attempt()


def test_strengths_far_apart_take_few_passes(monkeypatch):
    monkeypatch.setattr(ranking, "RANKED_DIRECTLY", 1)
    monkeypatch.setattr(ranking, "_SAMPLED", 100)
    size, passes, search = 200, [], ranking.strong_components

    def counted(*arguments):
        passes.append(arguments)
        # There are under 2 × size parts, and each bisects the sample and then 32 bits.
        assert len(passes) < 2 * size * 48
        return search(*arguments)

    monkeypatch.setattr(ranking, "strong_components", counted)
    counts = np.random.default_rng(9).integers(0, 2**31, (size, size))
    # Too many distinct strengths stay as they are, rather than become their places.
    monkeypatch.setattr(strengths, "_MOST_NARROW_CODES", 10)
    tiers = tt.schulze(tt.Pairwise(counts), backend="cpu").tiers
    np.testing.assert_array_equal(tiers, definition.tiers(definition.paths(counts)))
