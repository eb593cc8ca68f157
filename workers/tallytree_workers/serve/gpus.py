"""The GPUs that workers can use. A process of its own asks, so that the caller never loads CUDA."""

import ctypes
import json
import os
import subprocess
from typing import NamedTuple

from tallytree_workers.processes import how_it_ended, python_module, tie_to_parent

# A driver that is in trouble may never answer.
_PROBE_SECONDS = 60


class Gpu(NamedTuple):
    device: str  # as CUDA_VISIBLE_DEVICES names it
    name: str
    num_bytes: int


def find_gpus() -> tuple[list[Gpu], str | None]:
    """Each usable GPU, and the reason where there is none."""
    command = python_module("tallytree_workers.serve.gpus")
    try:
        probe = subprocess.run(
            command,
            stdout=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=tie_to_parent(),
            check=False,
            timeout=_PROBE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return [], f"the GPU driver did not answer within {_PROBE_SECONDS} s"
    if probe.returncode:
        return [], f"the search for a GPU ended with {how_it_ended(probe.returncode)}"
    found, obstacle = json.loads(probe.stdout)
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    devices = visible.split(",") if visible else map(str, range(len(found)))
    return [Gpu(device, *gpu) for device, gpu in zip(devices, found, strict=False)], obstacle


def _probe() -> tuple[list[tuple[str, int]], str | None]:
    from tallytree.kernels import cuda

    if obstacle := cuda.obstacle():
        return [], obstacle
    driver = ctypes.CDLL("libcuda.so.1")
    count, device, size, name = (
        ctypes.c_int(1),
        ctypes.c_int(),
        ctypes.c_size_t(),
        ctypes.create_string_buffer(256),
    )
    driver.cuDeviceGetCount(ctypes.byref(count))
    found = []
    for number in range(count.value):
        driver.cuDeviceGet(ctypes.byref(device), number)
        driver.cuDeviceGetName(name, len(name), device)
        driver.cuDeviceTotalMem_v2(ctypes.byref(size), device)
        found.append((name.value.decode(), size.value))
    return found, None


if __name__ == "__main__":
    print(json.dumps(_probe()))
