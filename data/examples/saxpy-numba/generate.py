"""Reads a configuration as JSON and prints the PTX of a Numba kernel: out = a x + y.

It needs no GPU, only `pip install "numba-cuda[cu12]"`.
"""

import json
import re
import sys
from typing import Any

from numba import cuda, types

# The driver compiles PTX for any later GPU too.
COMPUTE_CAPABILITY = (7, 5)
# Numba takes a global for a constant, so it can unroll the loop.
ITEMS = json.load(sys.stdin)["items_per_thread"]


def saxpy(out: Any, x: Any, y: Any, a: float, n: int) -> None:
    first = cuda.blockIdx.x * cuda.blockDim.x * ITEMS + cuda.threadIdx.x
    for item in range(ITEMS):
        i = first + item * cuda.blockDim.x
        if i < n:
            out[i] = a * x[i] + y[i]


# A Numba array would be seven parameters of the kernel; a pointer is one.
pointer = types.CPointer(types.float32)
signature = types.void(pointer, pointer, pointer, types.float32, types.int32)
ptx, _ = cuda.compile_ptx(saxpy, signature, cc=COMPUTE_CAPABILITY)

(mangled,) = re.findall(r"\.entry (\w+)", ptx)
print(ptx.replace(mangled, "saxpy"))
