import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tallytree.kernels import cuda
from tallytree.kernels.jit import always_compile
from tallytree.limits import limits
from tests.workers.running import serving

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Small inputs must test the compiled kernels. tests/kernels/test_small_work.py tests what runs without them.
always_compile()
# A test process loads every peer, and the compiler. Searching all that for garbage is slow.
gc.set_threshold(100_000)


def pytest_addoption(parser):
    parser.addoption("--require-cuda", action="store_true", help="fail, rather than skip, without a GPU")


def pytest_collection_modifyitems(items):
    """The files that start processes are the slowest. They go first, and quick ones fill the last gaps."""
    slow = ["workers/", "app/web/", "test_guides.py", "app/", "client/", "jobs/", "kernels/"]
    items.sort(key=lambda item: [not item.nodeid.startswith(f"tests/{start}") for start in slow])
    gc.freeze()


@pytest.fixture(scope="session")
def gpu(request):
    """Marks a test that needs CUDA."""
    if obstacle := cuda.obstacle():
        (pytest.fail if request.config.getoption("--require-cuda") else pytest.skip)(obstacle)


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture(scope="session")
def corpus():
    if "TALLYTREE_CORPUS" not in os.environ:
        pytest.skip("TALLYTREE_CORPUS does not name a folder of real files")
    return Path(os.environ["TALLYTREE_CORPUS"])


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One real service, for the tests that need no settings of their own."""
    with serving(tmp_path_factory.mktemp("service"), warm_up=True, max_upload_bytes=20_000_000) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def http(service):
    return service.http


@pytest.fixture
def set_limit(monkeypatch):
    """`set_limit(max_candidates=3)` holds for one test."""

    def set_limit(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"TALLYTREE_{name.upper()}", str(value))
        limits.cache_clear()

    yield set_limit
    limits.cache_clear()
