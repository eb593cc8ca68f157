import json

import numpy as np
import pytest
from typer.testing import CliRunner

import tallytree as tt
from tallytree.kernels.schulze.dispatch import TILE_SIZES
from tallytree_app.bench.elections import random_counts
from tallytree_app.bench.mst import ALGORITHMS
from tallytree_app.bench.spot_check import SpotCheck
from tallytree_app.bench.timing import Check, Repeats, WrongResultError
from tallytree_app.cli import app_of

UNIT = {"cpu": "cpu", "cuda": "gpu"}


def bench(words):
    return CliRunner().invoke(app_of(), ["bench", *words.split()], catch_exceptions=False).stdout


def measurements(words):
    return json.loads(bench(f"{words} --warmup 0 --repeat 1 --json"))["measurements"]


@pytest.mark.parametrize("largest", [300, 10**9])
def test_every_tile_size_equals_the_triple_loop(backend, largest):
    for tile in TILE_SIZES[backend]:
        flags = f"--run-{UNIT[backend]} --{UNIT[backend]}-tile-size {tile} --largest-count {largest}"
        rows = measurements(f"schulze --num-candidates 420 --num-voters 0 {flags}")
        assert (rows[1]["backend"], rows[1]["verified_by"]) == (backend, "the triple loop")


@pytest.mark.parametrize("shape", ["random", "agreeing", "tied", "short"])
def test_ballots_of_each_shape_are_ranked(backend, shape):
    rows = measurements(
        f"schulze --num-candidates 200 --num-voters 30 --ballots {shape} --no-paths --run-{UNIT[backend]}"
    )
    assert [row["work"] for row in rows] == ["ballots to ranking"]


def test_each_algorithm_runs_on_each_family(backend):
    rows = measurements(f"mst --num-vertices 3000 --run-{UNIT[backend]}")
    families = ("random_local", "rmat", "grid")
    assert {row["work"] for row in rows} == {
        f"{one}, {name}" for one in families for name in ALGORITHMS[backend]
    }


def test_the_table_names_the_input_and_the_reference():
    shown = bench("mst --num-vertices 100 --family star --family path --weights equal --run-cpu")
    assert "star: 100 vertices, 500 edges" in shown
    assert "serial_kruskal on the CPU" in shown


def test_a_tile_size_that_is_not_built_is_refused_with_those_that_are():
    with pytest.raises(tt.InputError, match="choose from 64, 128"):
        bench("schulze --gpu-tile-size 32")


def test_a_wrong_result_has_no_time():
    with pytest.raises(WrongResultError):
        Repeats().measure(("work", "cpu", "scope"), lambda: (1, 0.1), Check("two", lambda found: found == 2))


def test_the_spot_check_tells_right_from_wrong():
    counts = random_counts(60, 1000, 0)
    spots, result = SpotCheck(counts, None, 0), tt.schulze(tt.Pairwise(counts))
    assert spots.paths.passes(result.strongest_paths) and not spots.paths.passes(result.strongest_paths.T)
    assert spots.tiers.passes(result.tiers) and not spots.tiers.passes(np.zeros_like(result.tiers))
