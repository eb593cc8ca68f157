"""Chooses the CUDA compiler for `setup.py`. Run alone, it says what an install will do, and why.

TALLYTREE_CUDA is `auto` (build the kernels where possible), `1` (build them or fail) or `0` (leave them out).
"""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

LEAST_TOOLKIT = (12, 0)
# NVIDIA's wheels have a whole compiler only from CUDA 13 on.
WHEELS_MAJOR = 13
WHEELS = [f"cuda-toolkit[cccl,crt,cudart,nvcc,nvvm]=={WHEELS_MAJOR}.0.*"]


class Choice(NamedTuple):
    reason: str
    nvcc: str | None = None
    wheels: tuple[str, ...] = ()  # to install first. Their nvcc is found when `setup.py` runs again


def choose() -> Choice:
    wanted = os.environ.get("TALLYTREE_CUDA", "auto")
    if wanted not in ("auto", "0", "1"):
        raise SystemExit(f"TALLYTREE_CUDA must be auto, 0 or 1, not {wanted!r}")
    if wanted == "0":
        return Choice("Building for the CPU alone, since TALLYTREE_CUDA is 0.")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return _without_cuda(wanted, "The CUDA kernels need Python's headers, which are in python3-dev.")
    driver, faults = driver_major(), {}
    for nvcc in _compilers():
        if not (fault := _fault_of(nvcc, driver)):
            return Choice(" ".join([*faults.values(), f"Building the CUDA kernels with {nvcc}."]), nvcc)
        faults[nvcc] = f"{nvcc} {fault}."
    obstacle = _obstacle_to_wheels(driver, wanted, tried=not faults.keys().isdisjoint(_from_wheels()))
    said = list(faults.values())
    if not obstacle:
        return Choice(
            " ".join([*said, "Building the CUDA kernels with NVIDIA's compiler wheels."]), None, (*WHEELS,)
        )
    return _without_cuda(wanted, " ".join([*said, obstacle]))


def _without_cuda(wanted: str, cause: str) -> Choice:
    if wanted == "1":
        raise SystemExit(f"{cause} TALLYTREE_CUDA=1 cannot be met.")
    return Choice(f"{cause} Building for the CPU alone.")


def driver_major() -> int | None:
    """The newest CUDA that the driver runs. None where there is no driver."""
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return None
    return version.value // 1000 or None


def _compilers() -> Iterator[str]:
    home = os.environ.get("CUDA_HOME")
    folders = [f"{home}/bin"] if home else [*os.get_exec_path(), *Path("/usr/local").glob("cuda*/bin")]
    found = filter(None, (shutil.which("nvcc", path=folder) for folder in folders if sys.platform == "linux"))
    yield from dict.fromkeys([*found, *_from_wheels()])


def _from_wheels() -> list[str]:
    paths = (Path(folder, "nvidia", f"cu{WHEELS_MAJOR}", "bin", "nvcc") for folder in sys.path)
    return [str(path) for path in paths if path.exists()]


def _fault_of(nvcc: str, driver: int | None) -> str | None:
    said = subprocess.run([nvcc, "--version"], capture_output=True, text=True, check=False).stdout
    if not (found := re.search(r"release (\d+)\.(\d+)", said)):
        return "does not say its version"
    version = int(found[1]), int(found[2])
    if version < LEAST_TOOLKIT:
        return "is CUDA {}.{}, and {}.{} or later is needed".format(*version, *LEAST_TOOLKIT)
    if driver and version[0] > driver:
        return f"is CUDA {version[0]}, and the driver runs only CUDA {driver}"
    with TemporaryDirectory() as folder:
        Path(folder, "empty.cu").write_text("#include <cuda_runtime.h>\n")
        trial = subprocess.run(
            [nvcc, "-c", "empty.cu"], cwd=folder, capture_output=True, text=True, check=False
        )
    errors = (
        [line for line in trial.stderr.splitlines() if "error" in line] or trial.stderr.splitlines() or [""]
    )
    return f"does not compile here: {errors[0].strip()}" if trial.returncode else None


def _obstacle_to_wheels(driver: int | None, wanted: str, tried: bool) -> str | None:
    if sys.platform != "linux":
        return "The CUDA kernels are built only on Linux."
    if driver is None and wanted == "auto":
        return "No NVIDIA driver was found."
    if driver and driver < WHEELS_MAJOR:
        return f"The driver runs only CUDA {driver}: update it to 580 or later, or install a CUDA 12 toolkit."
    if not shutil.which("g++"):
        return "The CUDA kernels need g++, which was not found."
    return "No other compiler is left to try." if tried else None


if __name__ == "__main__":
    print(choose().reason)
