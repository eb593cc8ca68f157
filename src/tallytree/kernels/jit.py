"""Compiles kernels with Numba, which is loaded only when some work is large enough to need it.

Loading Numba takes about half a second, and compiling a kernel for the first time several. So declaring a
kernel loads nothing, and small work runs as Python or NumPy until a process has spent its allowance on it.
"""

from collections.abc import Callable
from functools import update_wrapper
from threading import RLock
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])

# A step is one turn of a short Python loop, about a microsecond. NumPy does this many cells in that time.
CELLS_PER_STEP = 200

_ALLOWANCE = 300_000.0

_steps_left = _ALLOWANCE
_may_compile = True
_building = RLock()


class NotSmall(BaseException):
    """The work needs a kernel to be compiled. No reader may take this for a fault in its file."""


def is_small(steps: float) -> bool:
    """Whether to do this work without Numba. If so, it is taken from the allowance."""
    global _steps_left
    if steps >= _steps_left:
        return False
    _steps_left -= steps
    return True


def always_compile() -> None:
    """From here on small work is compiled too, as suits a process that lives long or is timed."""
    global _steps_left
    _steps_left = 0


def renew_allowance(*, may_compile: bool) -> None:
    """For a process that does many small jobs while another compiles the kernels."""
    global _steps_left, _may_compile
    _steps_left, _may_compile = _ALLOWANCE, may_compile


def kernel(function: Function) -> Function:
    """Compile on first call. The function runs without the GIL."""
    return cast(Function, _Kernel(function))


def kernel_unless_small(steps: Callable[..., float]) -> Callable[[Function], Function]:
    """A kernel that runs as plain Python where `steps`, given the same arguments, says that it is small.

    It must give the same result both ways: Numba widens narrow integers, and NumPy lets them overflow.
    """

    def declared(function: Function) -> Function:
        return cast(Function, _Kernel(function, steps))

    return declared


def one_pass(*arguments: object) -> float:
    """The steps of a kernel that goes through its arrays about once."""
    return sum(array.size for array in arguments if isinstance(array, np.ndarray))


def inline(function: Function) -> Function:
    """A step that kernels share, compiled into each caller."""
    return cast(Function, _Inlined(function))


def intrinsic(typed: Callable[..., object], plain: Callable[..., object] | None = None) -> Any:
    """As `numba.extending.intrinsic`. A kernel that runs as Python calls `plain` instead."""
    return _Intrinsic(typed, plain)


class _Intrinsic:
    def __init__(self, typed: Callable[..., object], plain: Callable[..., object] | None) -> None:
        self._typed, self._plain = typed, plain
        self._compiled: Any = None

    def compiled(self) -> Any:
        import numba.extending

        self._compiled = self._compiled or numba.extending.intrinsic(self._typed)
        return self._compiled

    def interpreted(self) -> Any:
        return self._plain


class _Kernel:
    def __init__(self, function: Any, steps: Callable[..., float] | None = None) -> None:
        update_wrapper(self, function)
        self._function, self._steps = function, steps
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            if self._steps and is_small(self._steps(*arguments)):
                return self.interpreted()(*arguments)
            if not _may_compile:
                raise NotSmall
            always_compile()  # Numba's price is paid
            with _building:
                self.compiled()
        return self._compiled(*arguments)

    def compiled(self) -> Any:
        if self._compiled is None:
            self._compiled = self._compile(self._calling("compiled"))
        return self._compiled

    def interpreted(self) -> Any:
        return self._calling("interpreted")

    def _compile(self, function: Any) -> Any:
        from tallytree.kernels.numba_internals import cached, njit

        return cached(njit(function, nogil=True))

    def _calling(self, form: str) -> Any:
        """A copy of the function that calls this form of each kernel."""
        own, names = self._function, dict(self._function.__globals__)
        for name in own.__code__.co_names:
            if isinstance(called := names.get(name), _Kernel | _Intrinsic):
                names[name] = getattr(called, form)()
        return FunctionType(own.__code__, names, None, own.__defaults__, own.__closure__)


class _Inlined(_Kernel):
    def _compile(self, function: Any) -> Any:
        from tallytree.kernels.numba_internals import njit

        return njit(function, inline="always")
