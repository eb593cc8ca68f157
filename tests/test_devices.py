"""Arrays on a GPU."""

import numpy as np
import pytest

import tallytree as tt

POINTS = np.array([[0, 0], [0, 1], [1, 0], [50, 0], [50, 1], [51, 0]], np.float32)


class OnDevice:
    """As DLPack 1.0 describes a producer on a CUDA device. NumPy cannot read it directly."""

    def __init__(self, values):
        self._values = np.asarray(values)

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, dl_device=None, **asked):
        if dl_device != (1, 0):
            raise BufferError("this memory is on the device")
        return self._values.__dlpack__(**asked)


class OnDeviceBeforeVersion1(OnDevice):
    def __dlpack__(self, stream=None):
        raise BufferError("this memory is on the device")

    def get(self):
        return self._values


def of_torch(values):
    tensor = pytest.importorskip("torch").as_tensor(values, device="cuda")
    return tensor.bfloat16().requires_grad_() if tensor.is_floating_point() else tensor


def of_cupy(values):
    return pytest.importorskip("cupy").asarray(values)


def assert_taken(moved):
    model = tt.HDBSCAN(3).fit(moved(POINTS))
    assert model.labels_.tolist() == model.predict(moved(POINTS)).tolist() == [0, 0, 0, 1, 1, 1]
    points = tt.Points(moved(POINTS))
    assert points.coordinates.dtype == np.float32 and tt.spanning_tree(points).total_weight == 53
    graph = tt.Graph(moved([0, 1, 2]), moved([1, 2, 0]), moved([3.5, 1.0, 2.0]))
    assert tt.spanning_tree(graph).total_weight == 3


@pytest.mark.parametrize("moved", [OnDevice, OnDeviceBeforeVersion1])
def test_a_producer_is_asked_for_a_copy_on_the_host(moved):
    assert_taken(moved)


@pytest.mark.parametrize("moved", [of_torch, of_cupy])
def test_arrays_of_pytorch_and_cupy_are_taken(gpu, moved):
    assert_taken(moved)
