"""Which CUDA compiler an install chooses. The compilers here are scripts that state a version."""

import runpy
import shutil

import pytest

from tests.paths import ROOT


@pytest.fixture
def choose(tmp_path, monkeypatch):
    def choose(versions, driver, wanted="auto"):
        function = runpy.run_path(str(ROOT / "native/toolkit.py"))["choose"]
        compilers = []
        for version, status in versions.items():
            script = f'#!/bin/sh\necho "release {version},"; echo "error: gcc is too new" >&2; exit {status}'
            compilers.append(nvcc := tmp_path / f"nvcc-{version}")
            nvcc.write_text(script)
            nvcc.chmod(0o755)
        function.__globals__.update(driver_major=lambda: driver, _compilers=lambda: map(str, compilers))
        monkeypatch.setenv("TALLYTREE_CUDA", wanted)
        return function()

    return choose


def test_a_compiler_that_cannot_be_used_is_passed_over_with_the_cause(choose):
    choice = choose({"11.5": 0, "13.0": 0, "12.2": 1, "12.4": 0}, driver=12)
    assert choice.nvcc.endswith("12.4") and not choice.wheels
    for cause in ("12.0 or later is needed", "runs only CUDA 12", "gcc is too new"):
        assert cause in choice.reason


@pytest.mark.skipif(not shutil.which("g++"), reason="the kernels need g++")
@pytest.mark.parametrize(("driver", "wanted"), [(13, "auto"), (None, "1")])
def test_with_no_usable_compiler_the_wheels_are_fetched(choose, driver, wanted):
    assert "nvcc" in choose({"11.5": 0}, driver, wanted).wheels[0]


@pytest.mark.parametrize(("driver", "cause"), [(None, "No NVIDIA driver"), (12, "580 or later")])
def test_auto_falls_back_to_the_cpu_and_says_why(choose, driver, cause):
    choice = choose({"11.5": 0}, driver)
    assert (choice.nvcc, choice.wheels) == (None, ())
    assert cause in choice.reason and "CPU alone" in choice.reason


def test_a_python_without_its_headers_builds_for_the_cpu(choose, monkeypatch, tmp_path):
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(tmp_path))
    choice = choose({"13.0": 0}, 13)
    assert (choice.nvcc, choice.wheels) == (None, ())
    assert "python3-dev" in choice.reason


def test_a_build_that_must_have_cuda_fails_instead(choose):
    with pytest.raises(SystemExit, match="580 or later"):
        choose({}, 12, "1")
