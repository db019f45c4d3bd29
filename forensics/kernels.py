"""The one way that we compile a numba kernel."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk, keeping the function's type for mypy.

    numba does not notice an edit to a callee in another file, so a kernel stays in the same module
    as the kernels that it calls. `error_model="numpy"` drops the zero check on division, which
    would otherwise stop loops from being vectorized.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
