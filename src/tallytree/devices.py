"""Arrays of other libraries that may lie on a GPU, such as PyTorch's and CuPy's."""

from contextlib import suppress
from typing import Any

import numpy as np

_HOST = 1  # DLPack's kDLCPU


def on_host(values: Any) -> Any:
    """What NumPy can read: a copy of an array that is on a device, and anything else as it is."""
    if hasattr(values, "requires_grad") and hasattr(values, "detach"):  # PyTorch exports no gradient
        values = values.detach()
        if values.is_floating_point() and values.element_size() < 4:  # NumPy has no bfloat16
            values = values.float()
    try:
        is_elsewhere = values.__dlpack_device__()[0] != _HOST
    except (AttributeError, TypeError):  # Arrow's arrays have the method, and refuse it for text or gaps
        return values
    if not is_elsewhere:
        return values
    with suppress(BufferError, TypeError, ValueError, RuntimeError):
        return np.from_dlpack(values, device="cpu")
    # Before DLPack 1.0 a producer could not be asked for a copy on the host.
    return values.cpu() if hasattr(values, "cpu") else values.get() if hasattr(values, "get") else values
