"""Workers on the gpu queue, with a GPU that works, is too small, or cannot be used."""

import time

import numpy as np

from tallytree_workers.processes import python_module
from tallytree_workers.serve.gpus import find_gpus
from tests.workers.running import PATIENT, children, living, problem, serving, started, until

# Work for which `auto` wants a GPU.
BALLOTS = "".join(
    "Ash>" + ">".join(f"t{n}" for n in np.random.default_rng(seed).permutation(8000)) + "\n"
    for seed in range(30)
)


def count(service, backend):
    return service.http.post(f"/v1/elections?backend={backend}", content=BALLOTS, headers=PATIENT)


def test_serve_starts_a_worker_for_each_gpu_and_ends_promptly(gpu, tmp_path):
    with serving(tmp_path, workers=None, warm_up=True) as service:
        assert service.http.get("/readyz").json()["workers"] == {"quick": 1, "gpu": len(find_gpus()[0])}
        for backend in ("auto", "cuda"):
            result = count(service, backend).json()["result"]
            assert (result["winners"], result["backend"]) == (["Ash"], "cuda")
        asked = time.monotonic()
    assert service.process.returncode == 0 and time.monotonic() - asked < 10


def test_a_gpu_that_is_too_small_makes_auto_fall_back_and_cuda_fail(gpu, tmp_path):
    with serving(tmp_path, warm_up=True, max_gpu_bytes=2_000_000) as service:
        engines = children(service.long_worker())
        result = count(service, "auto").json()["result"]
        assert (result["winners"], result["backend"], result["fell_back"]) == (["Ash"], "cpu", True)
        assert "fell back from the GPU" in result["backend_reason"]
        until(lambda: not living(engines))
        assert "on the GPU" in problem(count(service, "cuda"), 503)["detail"]
        assert 'tallytree_fallbacks_total{kind="election"} 1.0' in service.http.get("/metrics").text
        small = service.http.post("/v1/elections?backend=cuda", content="Ash > Elm", headers=PATIENT)
        assert small.json()["result"]["backend"] == "cuda"


def test_a_gpu_worker_that_has_lost_its_gpu_says_so_and_replaces_its_engine(tmp_path):
    command, no_gpu = python_module("tallytree_workers", "gpu"), {"CUDA_VISIBLE_DEVICES": ""}
    log = tmp_path / "worker.log"
    with (
        serving(tmp_path, workers=0) as service,
        started(command, log, no_gpu, data_dir=tmp_path, warm_up=True) as worker,
    ):
        until(lambda: "has loaded its kernels" in log.read_text(), 240)  # so its stand-in has gone
        assert service.http.get("/readyz").status_code == 200
        engines = children(worker.pid)
        result = count(service, "auto").json()["result"]
        assert (result["winners"], result["backend"]) == (["Ash"], "cpu")
        assert "backend=cuda cannot run" in problem(count(service, "cuda"), 503)["detail"]
        until(lambda: not living(engines) and children(worker.pid))
