"""Arrays of NumPy and of other libraries, on the host."""

import ctypes
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TYPES = {
    **{name: name for name in ("bool", "complex64", "complex128", "bfloat16", "float8_e5m2")},
    **{f"{u}int{bits}": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
    **{"float16": "half", "float32": "float", "float64": "double"},
    **{"float8_e4m3fn": "float8_e4m3"},
}
# NumPy has none of its own for these, so they travel as floats.
WIDENED = ("bfloat16", "float8_e4m3", "float8_e5m2")


def is_tensor(value: Any) -> bool:
    return hasattr(value, "detach") and hasattr(value, "cpu")


def is_array(value: Any) -> bool:
    faces = ("__array__", "__array_interface__", "__cuda_array_interface__", "__dlpack__")
    return not isinstance(value, np.generic) and any(hasattr(value, face) for face in faces)


def name_type(value: Any) -> str | None:
    """The project's name for the type of a value's elements."""
    dtype = getattr(value, "dtype", None)
    return TYPES.get(str(getattr(dtype, "name", dtype)).removeprefix("torch."))


def _download(interface: dict[str, Any]) -> Array:
    dtype, shape = np.dtype(interface["typestr"]), interface["shape"]
    dense = np.empty(shape, dtype)
    strides = interface.get("strides") or dense.strides
    if not dense.size:
        return dense
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    first = sum(reach for reach in reaches if reach < 0)
    span = np.empty(sum(map(abs, reaches)) + dtype.itemsize, np.uint8)
    driver = ctypes.CDLL("libcuda.so.1")
    # The array's library has made its context current, and may still be filling the array.
    status = driver.cuCtxSynchronize() or driver.cuMemcpyDtoH_v2(
        ctypes.c_void_p(span.ctypes.data),
        ctypes.c_uint64(interface["data"][0] + first),
        ctypes.c_size_t(span.size),
    )
    if status:
        raise RuntimeError(f"An array could not be copied from the GPU: CUDA error {status}")
    return np.asarray(np.ndarray(shape, dtype, span, -first, strides))


def to_host(value: Any) -> Array:
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if is_tensor(value):
        tensor = value.detach().cpu()
        return np.asarray((tensor.float() if name_type(value) in WIDENED else tensor).numpy())
    if hasattr(value, "__cuda_array_interface__"):
        copy = getattr(value, "get", None) or getattr(value, "copy_to_host", None)
        if not copy:
            return _download(value.__cuda_array_interface__)
        # CuPy's copy is in C order, whatever the array's.
        is_fortran = getattr(getattr(value, "flags", None), "f_contiguous", False)
        return np.asarray(copy(), order="F" if is_fortran else "K")
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        is_on_cpu = value.__dlpack_device__()[0] == 1
        return np.from_dlpack(value) if is_on_cpu else np.from_dlpack(value, device="cpu")
    return np.asarray(value)


@dataclass
class Layout:
    """How an array lies in the kernel's memory: in Fortran's order if it does so for the script."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: Literal["C", "F"]

    @staticmethod
    def of(array: Array) -> "Layout":
        return Layout(array.shape, array.dtype, "F" if array.flags.fnc else "C")

    def flatten(self, array: Array) -> Array:
        """For a file. The array may have any shape with as many elements."""
        flat = array.reshape(self.shape).ravel(self.order)
        if name_type(flat) in WIDENED:
            return flat.astype(np.float32)
        flat = flat.astype(flat.dtype.newbyteorder("="), copy=False)
        return flat.view(f"V{flat.itemsize}") if flat.dtype.fields else flat

    def restore(self, flat: Array) -> Array:
        flat = flat.ravel()
        if name_type(self) is None:
            flat = flat.view(self.dtype.newbyteorder("="))
        return flat.astype(self.dtype, copy=False).reshape(self.shape, order=self.order)
