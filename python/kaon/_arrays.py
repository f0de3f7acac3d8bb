"""Brings NumPy's, CuPy's and PyTorch's arrays to the form that the compiled module takes, without needless copies.

Results are allocated here too, by the library that the input came from, so none depends on an object of Kaon's.
"""

import sys
from typing import Any, TypeAlias

import numpy as np

from . import _core
from .errors import InputError

#: Anything that NumPy takes for an array, a CuPy array, or a PyTorch tensor.
Array: TypeAlias = Any


class Library:
    """NumPy, and the base of the others."""

    module: Any = np

    def numbers(self, given: Array, name: str) -> Array:
        """As float64 or complex128."""
        if self.module is np and np.ma.is_masked(given):
            raise InputError(f"{name} has masked entries")
        array = self.module.asarray(given)
        if array.dtype.kind not in "biufc":
            raise TypeError(f"{name} must be an array of numbers, not {type(given).__name__} of {array.dtype}")
        return array.astype(complex if array.dtype.kind == "c" else float, copy=False)

    def is_complex(self, array: Array) -> bool:
        return bool(array.dtype.kind == "c")

    def real_numbers(self, given: Array, name: str) -> Array:
        array = self.numbers(given, name)
        if self.is_complex(array):
            raise TypeError(f"{name} must be real, not complex")
        return array

    def indices(self, given: Array, name: str) -> Array:
        """As int32 if they are so, and otherwise as int64, in which one past its range is negative and so refused."""
        array = self.module.asarray(given)
        if array.dtype.kind not in "iu":
            raise TypeError(f"{name} must have whole numbers for indices, not {array.dtype}")
        return array if array.dtype == np.int32 else array.astype(np.int64, copy=False)

    def packed(self, array: Array) -> Array:
        """In C's order and without gaps, and with all work on it done."""
        return np.require(array, requirements=["C", "A"])

    def zeros(self, *shape: int) -> Array:
        return self.module.zeros(shape)

    def taken(self, array: Array) -> Array:
        """A copy of another library's array."""
        return self.module.asarray(library_of(array).on_host(array))

    def on_host(self, array: Array) -> Array:
        """As a NumPy array."""
        return np.asarray(array)

    def holds(self, array: Array) -> bool:
        return type(library_of(array)) is type(self)


class CuPy(Library):
    def __init__(self) -> None:
        self.module = sys.modules["cupy"]

    def packed(self, array: Array) -> Array:
        array = self.module.ascontiguousarray(array)
        # Kaon's kernels run on another stream.
        with array.device:
            self.module.cuda.get_current_stream().synchronize()
        return array

    def on_host(self, array: Array) -> Array:
        return array.get()


class PyTorch(Library):
    def __init__(self, device: Any) -> None:
        self.module = sys.modules["torch"]
        self.device = device

    def numbers(self, given: Array, name: str) -> Array:
        if given.requires_grad:
            raise TypeError(f"Kaon computes no gradients, so pass {name}.detach()")
        if given.layout != self.module.strided:
            raise TypeError(f"{name} must be a dense tensor")
        kind = self.module.complex128 if given.is_complex() else self.module.float64
        return given.detach().to(kind).resolve_conj()

    def is_complex(self, array: Array) -> bool:
        return bool(array.is_complex())

    def indices(self, given: Array, name: str) -> Array:
        if given.is_floating_point() or given.is_complex():
            raise TypeError(f"{name} must have whole numbers for indices, not {given.dtype}")
        return given if given.dtype == self.module.int32 else given.to(self.module.int64)

    def packed(self, array: Array) -> Array:
        array = array.resolve_neg().contiguous()
        if array.is_cuda:
            self.module.cuda.current_stream(array.device).synchronize()
        return array

    def zeros(self, *shape: int) -> Array:
        return self.module.zeros(shape, dtype=self.module.float64, device=self.device)

    def taken(self, array: Array) -> Array:
        return self.module.tensor(library_of(array).on_host(array), device=self.device)

    def on_host(self, array: Array) -> Array:
        return array.numpy(force=True)

    def holds(self, array: Array) -> bool:
        return super().holds(array) and array.device == self.device


def is_a(given: object, module: str, name: str) -> bool:
    """Imports nothing, since a library that has made an object is loaded already."""
    return isinstance(given, getattr(sys.modules.get(module), name, ()))


def library_of(array: Array) -> Library:
    """Refuses an array on a device that this build cannot read."""
    if is_a(array, "cupy", "ndarray"):
        library: Library = CuPy()
        place = "cuda"
    elif is_a(array, "torch", "Tensor"):
        library, place = PyTorch(array.device), array.device.type
    else:
        return Library()
    # Both libraries also say "cuda" for AMD's cards.
    if place != "cpu" and (place != "cuda" or _core.backend not in ("cuda", "hip")):
        raise TypeError(f"a {_core.backend} build of Kaon takes no array on the device {place!r}; copy it to the host")
    return library


def numbers_in(library: Library, given: Array, name: str) -> Array:
    """An argument that goes with another, in that one's library."""
    array = library_of(given).numbers(given, name)
    return array if library.holds(array) else library.taken(array)
