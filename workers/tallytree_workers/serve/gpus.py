"""The GPUs that workers can use. A process of its own asks, so that the caller never loads CUDA."""

import ctypes
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tallytree.errors import BackendError
from tallytree_workers.processes import how_it_ended, python_module, tie_to_parent

# A driver that is in trouble may never answer.
_PROBE_SECONDS = 60

# How many GPUs a process sees; and the first one's name, its memory, and why it cannot be used.
_Probe = tuple[int, str, int, str | None]


class Gpu(NamedTuple):
    device: str  # as CUDA_VISIBLE_DEVICES names it
    name: str
    num_bytes: int


def find_gpus() -> tuple[list[Gpu], str | None]:
    """Each GPU that runs a kernel, and the reason where there is none or one does not."""
    count, name, size, obstacle = _probed({})
    if count <= 1 and obstacle:
        return [], obstacle
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    devices = visible.split(",")[:count] if visible else list(map(str, range(count)))
    with ThreadPoolExecutor() as pool:
        others = pool.map(_probed, ({"CUDA_VISIBLE_DEVICES": device} for device in devices[1:]))
        found = list(zip(devices, [(count, name, size, obstacle), *others], strict=True))
    gpus = [Gpu(device, name, size) for device, (_, name, size, obstacle) in found if not obstacle]
    return gpus, "; ".join(f"GPU {device}: {each[-1]}" for device, each in found if each[-1]) or None


def _probed(variables: dict[str, str]) -> _Probe:
    try:
        probe = subprocess.run(
            python_module("tallytree_workers.serve.gpus"),
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=tie_to_parent(),
            check=False,
            timeout=_PROBE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return 0, "", 0, f"the GPU driver did not answer within {_PROBE_SECONDS} s"
    if probe.returncode:
        return 0, "", 0, f"the search for a GPU ended with {how_it_ended(probe.returncode)}"
    count, name, size, obstacle = json.loads(probe.stdout)
    return count, name, size, obstacle


def _probe() -> _Probe:
    from tallytree.kernels import cuda

    try:
        cuda.native()
        driver = ctypes.CDLL("libcuda.so.1")
    except (BackendError, OSError):
        return 0, "", 0, cuda.obstacle()
    count, device, size = ctypes.c_int(), ctypes.c_int(), ctypes.c_size_t()
    driver.cuInit(0)
    driver.cuDeviceGetCount(ctypes.byref(count))
    if obstacle := cuda.obstacle():
        return count.value, "", 0, obstacle
    driver.cuDeviceGet(ctypes.byref(device), 0)
    driver.cuDeviceTotalMem_v2(ctypes.byref(size), device)
    return count.value, cuda.device_name(), size.value, None


if __name__ == "__main__":
    print(json.dumps(_probe()))
