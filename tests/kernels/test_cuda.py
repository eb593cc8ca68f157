"""What only the GPU does: its limits, its falling back, and sizes that need many blocks and batches."""

from types import SimpleNamespace

import numpy as np
import pytest

import tallytree as tt
from tallytree.errors import BackendError
from tallytree.kernels import cuda
from tallytree.kernels.backend import run_on


def test_without_a_gpu_only_auto_falls_back():
    if cuda.obstacle() is None:
        pytest.skip("this machine has a GPU")
    backend, ran = run_on("auto", lambda backend: backend, gpu_pays=True)
    assert (backend, ran.reason, ran.fell_back) == ("cpu", cuda.obstacle(), False)
    with pytest.raises(BackendError, match="backend=cuda cannot run"):
        tt.schulze(tt.Pairwise([[0]]), backend="cuda")


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (
            "no kernel image is available for execution on the device",
            "no code for this GPU, so run `make install`",
        ),
        (
            "the provided PTX was compiled with an unsupported toolchain.",
            "too old to compile its PTX, so update",
        ),
        ("PTX JIT compiler library not found", "no machine code for this GPU, so run `make install`"),
        ("CUDA driver version is insufficient for CUDA runtime version", "update the driver"),
    ],
)
def test_a_gpu_that_the_build_does_not_suit_gets_the_cause_and_the_remedy(monkeypatch, error, remedy):
    def device_name():
        raise BackendError(f"CUDA reports: {error}")

    monkeypatch.setattr(cuda, "native", lambda: SimpleNamespace(device_name=device_name))
    with pytest.raises(BackendError, match=f"{error}; .*{remedy}"):
        cuda.device_name.__wrapped__()


def test_an_election_too_large_for_the_gpu_falls_back_or_is_refused(gpu, set_limit):
    ballots = tt.Ballots.from_ranks(np.random.default_rng(0).random((50, 4000)))
    on_gpu = tt.schulze(ballots)
    set_limit(max_gpu_bytes=1 << 20)
    fallen = tt.schulze(ballots)
    assert (on_gpu.backend, fallen.backend, fallen.fell_back) == ("cuda", "cpu", True)
    assert "on the GPU" in fallen.backend_reason
    assert fallen.ranking == on_gpu.ranking
    with pytest.raises(BackendError, match="4,000 candidates needs"):
        tt.schulze(ballots, backend="cuda")


def test_a_failed_allocation_leaves_the_gpu_usable(gpu):
    marks = tt.Ballots.from_ranks([[1, 2]]).marks
    with pytest.raises(BackendError, match="out of memory"):
        cuda.native().DeviceMatrix.tally(marks, 1_000_000, 8, True, True, 0, print)
    assert tt.schulze(tt.Ballots.from_ranks([[2, 1]]), backend="cuda").winners == ["1"]


@pytest.mark.parametrize("algorithm", ["boruvka", "kruskal"])
def test_a_graph_larger_than_the_gpu_goes_through_in_pieces(gpu, set_limit, algorithm):
    rng = np.random.default_rng(1)
    graph = tt.Graph(*rng.integers(0, 20_000, (2, 700_000)), rng.integers(0, 50, 700_000))
    set_limit(max_gpu_bytes=12 << 20)
    assert cuda.native().forest_bytes(graph.num_edges, graph.num_vertices) > 4 * cuda.free_memory()
    tree = tt.spanning_tree(graph, algorithm, backend="cuda")
    np.testing.assert_array_equal(tree.edge_indices, tt.spanning_tree(graph, "serial_kruskal").edge_indices)


@pytest.mark.parametrize("strength", ["winning_votes", "ratio"])
@pytest.mark.parametrize("largest", [5000, 10**9])
def test_the_gpu_and_the_cpu_agree_on_many_tiles(gpu, strength, largest):
    counts = np.random.default_rng(2).integers(0, largest, (2500, 2500))
    on_gpu, on_cpu = (tt.schulze(tt.Pairwise(counts), strength, backend) for backend in ("cuda", "cpu"))
    np.testing.assert_array_equal(on_gpu.tiers, on_cpu.tiers)
    np.testing.assert_array_equal(on_gpu.strongest_paths, on_cpu.strongest_paths)
