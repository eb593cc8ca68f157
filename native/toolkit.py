"""Chooses the CUDA compiler and its targets for `setup.py`. Run alone, it says what it chose, and why.

TALLYTREE_CUDA is `auto` (build the kernels for the GPUs that are present), `1` (build them for all GPUs, or
fail) or `0` (leave them out).

An architecture is a compute capability without its point, such as 86. Machine code runs on GPUs of its own
major version and a minor one no lower, under any driver of the compiler's major version. A newer GPU needs
PTX, which the driver compiles only if it is as new as the compiler.
"""

import ctypes
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

Version = tuple[int, int]

ALL_ARCHITECTURES = (75, 80, 90, 100, 120)
LEAST_TOOLKIT = (12, 0)
# NVIDIA's wheels have a whole compiler only from CUDA 13 on.
WHEELS_MAJOR = 13
# glibc 2.42 declares rsqrt, and CUDA's headers before 13.2 declare it differently.
GLIBC_WITH_RSQRT = (2, 42)
# CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
_MAJOR, _MINOR = 75, 76


class Driver(NamedTuple):
    version: Version  # the newest CUDA whose PTX it compiles
    gpus: tuple[int, ...]  # their architectures, ascending


class Compiler(NamedTuple):
    nvcc: str
    version: Version
    architectures: tuple[int, ...]  # ascending. The last is also kept as PTX


class Choice(NamedTuple):
    reason: str
    compiler: Compiler | None = None
    wheels: tuple[str, ...] = ()  # to install first. Their nvcc is found when `setup.py` runs again


class UnusableError(Exception):
    """Why a compiler is passed over."""


def choose() -> Choice:
    wanted = os.environ.get("TALLYTREE_CUDA", "auto")
    if wanted not in ("auto", "0", "1"):
        raise SystemExit(f"TALLYTREE_CUDA must be auto, 0 or 1, not {wanted!r}")
    if wanted == "0":
        return Choice("Building for the CPU alone, since TALLYTREE_CUDA is 0.")
    driver, named = find_driver(), _named_architectures()
    present = tuple(gpu for gpu in driver.gpus if gpu >= ALL_ARCHITECTURES[0]) if driver else ()
    if wanted == "auto" and not (present or (named and driver and driver.gpus)):
        return _without_cuda(wanted, _why_no_gpu(driver))
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return _without_cuda(wanted, "The CUDA kernels need Python's headers, which are in python3-dev.")
    gpus, faults = named or (present if wanted == "auto" else ALL_ARCHITECTURES), {}
    for nvcc in _compilers():
        try:
            compiler = _compiler_for(gpus, nvcc, driver)
        except UnusableError as fault:
            faults[nvcc] = f"{nvcc} {fault}."
        else:
            return Choice(" ".join([*faults.values(), *_plan(compiler, gpus)]), compiler)
    said = list(faults.values())
    if obstacle := _obstacle_to_wheels(driver, tried=not faults.keys().isdisjoint(_from_wheels())):
        return _without_cuda(wanted, " ".join([*said, obstacle]))
    said.append(f"Building the CUDA kernels for {_listed(gpus)} with NVIDIA's compiler wheels.")
    return Choice(" ".join(said), wheels=(_wheels(),))


def _without_cuda(wanted: str, cause: str) -> Choice:
    if wanted == "1":
        raise SystemExit(f"{cause} TALLYTREE_CUDA=1 cannot be met.")
    return Choice(f"{cause} Building for the CPU alone.")


def _why_no_gpu(driver: Driver | None) -> str:
    if driver and driver.gpus:
        return f"The CUDA kernels need {_listed(ALL_ARCHITECTURES[:1])} or later, not {_listed(driver.gpus)}."
    cause = "The NVIDIA driver finds no GPU; see nvidia-smi" if driver else "No NVIDIA driver was found"
    return f"{cause} (TALLYTREE_CUDA=1 builds for GPUs elsewhere)."


def _plan(compiler: Compiler, gpus: tuple[int, ...]) -> Iterator[str]:
    if by_ptx := _by_ptx(gpus, compiler.architectures):
        yield f"The driver will compile the code for {_listed(by_ptx)} on first use, since nvcc is too old."
    yield (
        f"Building the CUDA kernels for {_listed(compiler.architectures)} "
        f"with {compiler.nvcc}, CUDA {_dotted(compiler.version)}."
    )


def _listed(architectures: tuple[int, ...]) -> str:
    return "compute capability " + ", ".join(_dotted(divmod(each, 10)) for each in architectures)


def _dotted(version: Version) -> str:
    return "{}.{}".format(*version)


def _named_architectures() -> tuple[int, ...]:
    named = os.environ.get("TALLYTREE_CUDA_ARCHITECTURES", "")
    if not all(re.fullmatch("[0-9]{2,3}", word) for word in named.split()):
        raise SystemExit(f"TALLYTREE_CUDA_ARCHITECTURES must be numbers such as '86 120', not {named!r}")
    return tuple(sorted(set(map(int, named.split()))))


def find_driver() -> Driver | None:
    """None where there is no driver. GPUs that are hidden from this shell count too."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None

    def ask(function: str, *arguments: int) -> int:
        answer = ctypes.c_int()  # stays 0 where the call fails
        getattr(cuda, function)(ctypes.byref(answer), *arguments)
        return answer.value

    if not (version := ask("cuDriverGetVersion")):
        return None
    os.environ.pop("CUDA_VISIBLE_DEVICES", None)
    cuda.cuInit(0)
    devices = [ask("cuDeviceGet", index) for index in range(ask("cuDeviceGetCount"))]
    gpus = {
        10 * ask("cuDeviceGetAttribute", _MAJOR, device) + ask("cuDeviceGetAttribute", _MINOR, device)
        for device in devices
    }
    return Driver((version // 1000, version % 1000 // 10), tuple(sorted(gpus)))


def _compilers() -> Iterator[str]:
    home = os.environ.get("CUDA_HOME")
    folders = [f"{home}/bin"] if home else [*os.get_exec_path(), *Path("/usr/local").glob("cuda*/bin")]
    found = filter(None, (shutil.which("nvcc", path=folder) for folder in folders if sys.platform == "linux"))
    seen = set()
    for nvcc in [*found, *_from_wheels()]:
        if (real := Path(nvcc).resolve()) not in seen:
            seen.add(real)
            yield nvcc


def _from_wheels() -> list[str]:
    paths = (Path(folder, "nvidia", f"cu{WHEELS_MAJOR}", "bin", "nvcc") for folder in sys.path)
    return [str(path) for path in paths if path.exists()]


def _compiler_for(gpus: tuple[int, ...], nvcc: str, driver: Driver | None) -> Compiler:
    """Each GPU gets the nearest architecture that this nvcc has and that is not newer."""
    if not (found := re.search(r"release (\d+)\.(\d+)", _answer(nvcc, "--version"))):
        raise UnusableError("does not say its version")
    version = int(found[1]), int(found[2])
    it_is = f"is CUDA {_dotted(version)}"
    if version < LEAST_TOOLKIT:
        raise UnusableError(f"{it_is}, and {_dotted(LEAST_TOOLKIT)} or later is needed")
    if driver and version[0] > driver.version[0]:
        raise UnusableError(f"{it_is}, and the driver runs only CUDA {driver.version[0]}")
    known = [int(number) for number in re.findall(r"sm_(\d+)", _answer(nvcc, "--list-gpu-code"))]
    nearest = {max((each for each in known if each <= gpu), default=0) for gpu in gpus}
    if 0 in nearest:
        raise UnusableError(f"{it_is}, which cannot build for {_listed(gpus[:1])}")
    architectures = tuple(sorted(nearest))
    if driver and version > driver.version and (by_ptx := _by_ptx(driver.gpus, architectures)):
        raise UnusableError(
            f"{it_is}, and the driver, of CUDA {_dotted(driver.version)}, cannot compile its PTX "
            f"for {_listed(by_ptx)}: update the driver"
        )
    _try_compiling(nvcc)
    return Compiler(nvcc, version, architectures)


def _by_ptx(gpus: tuple[int, ...], architectures: tuple[int, ...]) -> tuple[int, ...]:
    """The GPUs that are too new for the machine code."""
    return tuple(gpu for gpu in gpus if gpu // 10 > architectures[-1] // 10)


def _answer(nvcc: str, flag: str) -> str:
    return subprocess.run([nvcc, flag], capture_output=True, text=True, check=False).stdout


def _try_compiling(nvcc: str) -> None:
    with TemporaryDirectory() as folder:
        Path(folder, "empty.cu").write_text("#include <cuda_runtime.h>\n")
        trial = subprocess.run(
            [nvcc, "-c", "empty.cu"], cwd=folder, capture_output=True, text=True, check=False
        )
    if not trial.returncode:
        return
    if "mathcalls.h" in trial.stderr and "exception specification" in trial.stderr:
        raise UnusableError("has headers that clash with this glibc, which CUDA 13.2 or later mends")
    lines = trial.stderr.splitlines() or [""]
    first_error = next((line for line in lines if "error" in line), lines[0])
    raise UnusableError(f"does not compile here: {first_error.strip()}")


def _wheels() -> str:
    """The oldest that compile here, since the most drivers take their PTX."""
    library, version = platform.libc_ver()
    clashes = library == "glibc" and tuple(map(int, version.split(".")[:2])) >= GLIBC_WITH_RSQRT
    return f"cuda-toolkit[cccl,crt,cudart,nvcc,nvvm]=={WHEELS_MAJOR}.{2 if clashes else 0}.*"


def _obstacle_to_wheels(driver: Driver | None, tried: bool) -> str | None:
    if sys.platform != "linux":
        return "The CUDA kernels are built only on Linux."
    if driver and driver.version[0] < WHEELS_MAJOR:
        return (
            f"The driver runs only CUDA {driver.version[0]}: update it to 580 or later, "
            "or install a CUDA 12 toolkit that compiles here."
        )
    if not shutil.which("g++"):
        return "The CUDA kernels need g++, which was not found."
    return "Install a CUDA toolkit that compiles here, and name its folder in CUDA_HOME." if tried else None


if __name__ == "__main__":
    print(choose().reason)
