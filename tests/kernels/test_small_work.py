"""Small work runs without Numba, and a worker that has warmed up loads no further kernel."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import tallytree as tt
from tallytree.kernels import jit
from tests.paths import ROOT

EXAMPLES = ROOT / "examples"


def in_a_fresh_process(code, *arguments):
    ran = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout.splitlines()[-1])


@pytest.mark.parametrize(
    "command",
    [
        ["rank", "lunch.txt", "--report", "report.html"],
        ["rank", "street_trees.csv"],
        ["mst", "cables.csv", "--num-clusters", "2", "-o", "tree.csv"],
        ["mst", "places.csv"],
    ],
)
def test_a_small_file_loads_neither_numba_nor_pandas(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = (
        "import atexit, json, sys; from tallytree_app.cli import main;"
        "atexit.register(lambda: print(json.dumps(list(sys.modules)))); main()"
    )
    loaded = in_a_fresh_process(code, command[0], EXAMPLES / command[1], *command[2:])
    assert {"numba", "llvmlite", "pandas"}.isdisjoint(loaded) and "numpy" in loaded
    assert {"rank": "tallytree.graphs", "mst": "tallytree.elections"}[command[0]] not in loaded


def answers(seed):
    rng = np.random.default_rng(seed)
    ranks = np.where(rng.random((9, 12)) < 0.3, np.nan, rng.integers(0, 30, (9, 12)))
    ballots = tt.Ballots.from_ranks(ranks, counts=rng.integers(1, 10 ** (1 + seed), 9), no_opinion=ranks == 3)
    rules = {"strength": ["margin", "ratio"][seed % 2], "unranked": ["last", "ignored"][seed // 2 % 2]}
    result = tt.schulze(ballots, backend="cpu", exclude=["3"], **rules)
    graph = tt.Graph(*rng.integers(0, 30, (2, 80)), rng.integers(-5, 5, 80) * [1, 0.5][seed % 2])
    tree = tt.spanning_tree(graph, maximum=seed > 5, backend="cpu")
    points = tt.spanning_tree(tt.Points(rng.integers(0, 9, (60, 2))), backend="cpu")
    arrays = result.pairwise, result.strongest_paths, tree.edge_indices, tree.linkage(), points.edge_indices
    return (
        result.ranking,
        result.smith_set,
        result.schwartz_set,
        tree.uniqueness(),
        [a.tolist() for a in arrays],
    )


@pytest.mark.parametrize("seed", range(12))
def test_small_work_gives_what_the_compiled_kernels_give(seed, monkeypatch):
    compiled = answers(seed)
    monkeypatch.setattr(jit, "_steps_left", 1e12)
    monkeypatch.setattr(jit._Kernel, "__call__", lambda kernel, *arguments: kernel.interpreted()(*arguments))
    assert answers(seed) == compiled
    assert jit._steps_left < 1e12


WORK_AFTER_WARMING_UP = """
import gc, io, json, numpy as np, pyarrow as pa, pyarrow.parquet, tallytree as tt
from tallytree.kernels.jit import _Kernel
from tallytree_workers.tasks import warm_up

def forms():
    kernels = (found for found in gc.get_objects() if isinstance(found, _Kernel) and found._compiled)
    return {f"{k.__module__}.{k.__name__}{form}" for k in kernels for form in k._compiled.signatures}

warm_up(gpu=False)
warm, rng = forms(), np.random.default_rng(0)
for weights in (rng.random(50_000), rng.integers(0, 9, 50_000)):
    tt.spanning_tree(tt.Graph(*rng.integers(0, 5000, (2, 50_000)), weights), backend="cpu").report()
for name, rows in (("1", 300_000), ("mill", 100_000)):
    tt.read_graph(io.BytesIO(f"{name},200000,0.123456789\\n".encode() * rows), layout="edges")
tables = (b"1st,2nd\\n", b"Ash,Elm\\n"), (b"a,b\\n", b"1,2\\n")
for head, line in ((b"# NUMBER ALTERNATIVES: 3\\n", b"2: 1,{2,3}\\n"), *tables):
    tt.schulze(tt.read_ballots(io.BytesIO(head + line * 400_000)), backend="cpu").report()
print(json.dumps([len(warm), sorted(forms() - warm)]))
"""


def test_warming_up_leaves_no_kernel_to_compile_or_load():
    num_warm, later = in_a_fresh_process(WORK_AFTER_WARMING_UP)
    assert num_warm > 20 and later == []


ONE_KERNEL = (
    "import numpy as np; from tallytree.kernels.text.name_table import mark_present;"
    "from numba.core import caching; caching.CacheImpl._locator_classes[1:] = [];"
    "present = np.zeros(3, bool); mark_present(np.array([1], np.uint32), present); print(present.sum())"
)


def test_kernels_run_where_their_cache_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "home" / "kernels"))
    assert in_a_fresh_process(ONE_KERNEL) == 1


def test_kernels_run_where_a_power_cut_has_left_their_cache_short(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    in_a_fresh_process(ONE_KERNEL)
    for pattern, size in (("*.nbi", 0), ("*.nbc", 100)):
        os.truncate(*tmp_path.rglob(pattern), size)
        assert in_a_fresh_process(ONE_KERNEL) == 1
