"""Builds the CUDA extension. Everything else about the package is in pyproject.toml."""

import os
import re
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from pathlib import Path

from pybind11.setup_helpers import Pybind11Extension, build_ext
from setuptools import Extension, setup

NATIVE = Path("native")
BINDINGS = NATIVE / "bindings.cpp"
KERNELS = sorted(NATIVE.rglob("*.cu"))
HEADERS = sorted([*NATIVE.rglob("*.h"), *NATIVE.rglob("*.cuh")])
CHOICE = runpy.run_path(str(NATIVE / "toolkit.py"))["choose"]()
COMPILER = CHOICE.compiler


def toolkit_libraries(nvcc: str) -> list[str]:
    """The folders that nvcc itself would link from, and `lib` beside them, which NVIDIA's wheels use."""
    plan = subprocess.run([nvcc, "--dryrun", "plan.cu"], capture_output=True, text=True, check=True).stderr
    folders = [Path(os.path.normpath(folder)) for folder in re.findall(r'"-L([^"]+)"', plan)]
    folders += [folder.with_name("lib") for folder in folders]
    return [str(folder) for folder in dict.fromkeys(folders) if folder.is_dir() and folder.name != "stubs"]


class BuildWithNvcc(build_ext):
    def build_extension(self, extension: Extension) -> None:
        """The bindings take as long as the slowest kernel, so they are compiled beside the kernels."""
        to_link = copy(extension)
        to_link.sources = []
        to_link.library_dirs = [*extension.library_dirs, *toolkit_libraries(COMPILER.nvcc)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            bindings = pool.submit(self.compile_bindings, extension)
            to_link.extra_objects = [*pool.map(self.compile_kernel, KERNELS), *bindings.result()]
        # An earlier build may be newer than every source, and yet be for other GPUs.
        Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
        super().build_extension(to_link)

    def compile_bindings(self, extension: Extension) -> list[str]:
        return self.compiler.compile(
            extension.sources,
            output_dir=self.build_temp,
            include_dirs=extension.include_dirs,
            extra_postargs=extension.extra_compile_args,
        )

    def compile_kernel(self, source: Path) -> str:
        nvcc, version, architectures = COMPILER
        variant = "-".join(map(str, [*version, *architectures]))
        target = Path(self.build_temp, variant, source).with_suffix(".o")
        newest = max(path.stat().st_mtime for path in [source, *HEADERS])
        if self.force or not target.exists() or target.stat().st_mtime < newest:
            target.parent.mkdir(parents=True, exist_ok=True)
            codes = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in architectures]
            codes.append(f"-gencode=arch=compute_{architectures[-1]},code=compute_{architectures[-1]}")
            flags = ["-O3", "-std=c++17", "--extended-lambda", "-Xcompiler=-fPIC,-fvisibility=hidden"]
            subprocess.run([nvcc, "-c", *flags, *codes, f"-I{NATIVE}", source, "-o", target], check=True)
        return str(target)


EXTENSION = Pybind11Extension(
    "tallytree.kernels._native",
    [str(BINDINGS)],
    depends=[str(path) for path in [BINDINGS, *KERNELS, *HEADERS]],
    include_dirs=[str(NATIVE)],
    libraries=["cudart_static", "dl", "rt", "pthread"],
    extra_link_args=["-Wl,--exclude-libs,ALL"],
    cxx_std=17,
)

print(CHOICE.reason)
if CHOICE.wheels and not {"egg_info", "sdist"} & set(sys.argv):
    raise SystemExit(f"Install {' '.join(CHOICE.wheels)} first, or let pip isolate the build")
setup(
    ext_modules=[EXTENSION] if COMPILER else [],
    setup_requires=list(CHOICE.wheels),
    cmdclass={"build_ext": BuildWithNvcc},
)
