"""Which CUDA compiler and GPUs an install builds for. The compilers and the driver are stand-ins."""

import os
import runpy
import shutil
import subprocess
import sys

import pytest

from tests.paths import ROOT

needs_gcc = pytest.mark.skipif(not shutil.which("g++"), reason="the kernels need g++")

GLIBC_CLASH = "/usr/include/bits/mathcalls.h(206): error: exception specification is incompatible"
DRIVER = """
#include <cstdlib>
#include <cstring>
// GPUS holds three digits for each GPU.
static const char* gpus() { return getenv("CUDA_VISIBLE_DEVICES") ? "" : getenv("GPUS"); }
extern "C" {
int cuInit(int) { return 0; }
int cuDriverGetVersion(int* version) { *version = 13010; return 0; }
int cuDeviceGetCount(int* count) { *count = strlen(gpus()) / 3; return 0; }
int cuDeviceGet(int* device, int index) { *device = index; return 0; }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
    const char* at = gpus() + 3 * device;
    *value = attribute == 75 ? 10 * (at[0] - '0') + at[1] - '0' : at[2] - '0';
    return 0;
}
}
"""


def write_nvcc(path, version, error=""):
    release = tuple(map(int, version.split(".")))
    known = [70] * (release < (13, 0)) + [75, 80, 86, 89, 90] + [100, 120] * (release >= (12, 8))
    codes = " ".join(f"sm_{each}" for each in known)
    path.write_text(
        f'#!/bin/sh\necho "release {version}, {codes}"; echo "{error}" >&2; exit {int(bool(error))}'
    )
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def choose(tmp_path, monkeypatch):
    def choose(compilers, driver, gpus=(90,), wanted="auto", named=""):
        """`compilers` maps each one's version to the error with which it compiles."""
        toolkit = runpy.run_path(str(ROOT / "native/toolkit.py"))
        paths = [write_nvcc(tmp_path / f"nvcc-{each}", each, error) for each, error in compilers.items()]
        found = driver and toolkit["Driver"](driver, gpus)
        toolkit["choose"].__globals__.update(find_driver=lambda: found, _compilers=lambda: paths)
        monkeypatch.setenv("TALLYTREE_CUDA", wanted)
        monkeypatch.setenv("TALLYTREE_CUDA_ARCHITECTURES", named)
        return toolkit["choose"]()

    return choose


def test_a_compiler_that_cannot_be_used_is_passed_over_with_the_cause(choose):
    choice = choose({"11.5": "", "13.0": "", "12.2": "error: gcc is too new", "12.4": ""}, (12, 2))
    assert choice.compiler.nvcc.endswith("12.4") and not choice.wheels
    for cause in ("12.0 or later is needed", "runs only CUDA 12", "gcc is too new"):
        assert cause in choice.reason


@pytest.mark.parametrize(
    ("nvcc", "gpus", "wanted", "architectures"),
    [
        ("13.0", (86,), "auto", (86,)),
        ("13.0", (61, 75, 120), "auto", (75, 120)),
        ("13.2", (90,), "auto", (90,)),  # machine code needs only the driver's major version
        ("12.8", (103,), "auto", (100,)),
        ("12.8", (120,), "auto", (120,)),
        ("13.0", (86,), "1", (75, 80, 90, 100, 120)),
        ("12.4", (86,), "1", (75, 80, 90)),
    ],
)
def test_auto_builds_for_the_gpus_that_are_present_and_1_for_all(choose, nvcc, gpus, wanted, architectures):
    assert choose({nvcc: ""}, (13, 0), gpus, wanted).compiler.architectures == architectures


def test_named_architectures_replace_the_others(choose):
    assert choose({"13.0": ""}, None, wanted="1", named="90 75").compiler.architectures == (75, 90)
    assert choose({"12.4": ""}, (12, 4), (70,), named="70").compiler.architectures == (70,)
    assert "cannot build for compute capability 7.0" in choose({"13.0": ""}, (13, 0), named="70").reason
    with pytest.raises(SystemExit, match="must be numbers"):
        choose({}, None, named="8.6")


def test_a_gpu_that_is_newer_than_the_compiler_gets_ptx(choose):
    choice = choose({"12.4": ""}, (12, 8), (120,))
    assert choice.compiler.architectures == (90,)
    assert "driver will compile the code for compute capability 12.0" in choice.reason


def test_ptx_is_not_built_for_a_driver_that_cannot_compile_it(choose):
    choice = choose({"12.6": "", "12.2": ""}, (12, 4), (90,), named="75")
    assert choice.compiler.version == (12, 2)
    assert "cannot compile its PTX for compute capability 9.0: update the driver" in choice.reason


@needs_gcc
@pytest.mark.parametrize(("driver", "wanted"), [((13, 0), "auto"), (None, "1")])
@pytest.mark.parametrize(
    ("glibc", "wheels"), [("2.41", "13.0.*"), ("2.42", "13.2.*"), ("2.43.9000", "13.2.*")]
)
def test_with_no_usable_compiler_wheels_that_suit_glibc_are_fetched(
    choose, monkeypatch, driver, wanted, glibc, wheels
):
    monkeypatch.setattr("platform.libc_ver", lambda: ("glibc", glibc))
    (requirement,) = choose({"11.5": ""}, driver, wanted=wanted).wheels
    assert "nvcc" in requirement and requirement.endswith(wheels)


@pytest.mark.parametrize(
    ("compilers", "driver", "gpus", "words"),
    [
        ({"13.0": ""}, None, (), ["No NVIDIA driver", "TALLYTREE_CUDA=1"]),
        ({"13.0": ""}, (13, 0), (), ["finds no GPU", "nvidia-smi"]),
        ({"12.4": ""}, (12, 4), (61,), ["7.5 or later", "6.1"]),
        ({"11.5": ""}, (12, 4), (90,), ["580 or later"]),
        ({"12.9": GLIBC_CLASH}, (12, 9), (90,), ["clash with this glibc", "13.2", "580 or later"]),
    ],
)
def test_auto_falls_back_to_the_cpu_and_says_why(choose, compilers, driver, gpus, words):
    choice = choose(compilers, driver, gpus)
    assert (choice.compiler, choice.wheels) == (None, ())
    assert all(each in choice.reason for each in [*words, "CPU alone"])


def test_a_python_without_its_headers_builds_for_the_cpu(choose, monkeypatch, tmp_path):
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(tmp_path))
    choice = choose({"13.0": ""}, (13, 0))
    assert (choice.compiler, choice.wheels) == (None, ())
    assert "python3-dev" in choice.reason


def test_a_build_that_must_have_cuda_fails_instead(choose):
    with pytest.raises(SystemExit, match="580 or later"):
        choose({}, (12, 4), wanted="1")


@needs_gcc
def test_make_installs_again_when_the_gpus_change_and_only_then(tmp_path):
    for folder in ("bin", "native", ".venv/bin", "src/tallytree/kernels", "app", "workers"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("Makefile", "pyproject.toml", "native/toolkit.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / ".venv/bin/python").symlink_to(sys.executable)
    (tmp_path / ".venv/bin/pip").touch()
    write_nvcc(tmp_path / "bin/nvcc", "13.0")
    build_driver = ["g++", "-shared", "-fPIC", "-xc++", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(build_driver, input=DRIVER, text=True, check=True)

    def install(gpus, **variables):
        variables |= {"GPUS": gpus, "LD_LIBRARY_PATH": tmp_path, "CUDA_HOME": tmp_path}
        command = ["make", "--silent", "install", "pip_INSTALL=echo pip install"]
        variables["PATH"] = os.environ["PATH"]
        return subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)

    assert "for compute capability 8.6 with" in (said := install("086")) and "pip install" in said
    assert install("086086") == install("086", CUDA_VISIBLE_DEVICES="") == ""
    assert "for compute capability 8.6, 12.0 with" in (said := install("120086")) and "pip install" in said
    (extension := tmp_path / "src/tallytree/kernels/_native.abi3.so").touch()
    assert "CPU alone" in install("") and not extension.exists()
