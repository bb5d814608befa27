"""BLAS and LAPACK for compiled code, in place: Numba's `np.linalg` allocates and compiles slowly.

Symmetric matrices and Cholesky factors use their upper triangle, which Fortran sees as the lower.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

from pricebench.arrays import Floats
from pricebench.compiled import copy, kernel, kernel_methods


def _routine(library: str, name: str, arguments: int) -> Any:
    """SciPy's routine under a symbol, since cached machine code cannot hold an address."""
    add_symbol(f"pricebench_{name}", get_cython_function_address(f"scipy.linalg.{library}", name))
    return types.ExternalFunction(f"pricebench_{name}", types.void(*[types.voidptr] * arguments))


_potrf = _routine("cython_lapack", "dpotrf", 5)
_trsv = _routine("cython_blas", "dtrsv", 8)
_symv = _routine("cython_blas", "dsymv", 10)
_syrk = _routine("cython_blas", "dsyrk", 10)

# Fortran takes every argument by address.
_L, _N, _T = (np.array([ord(letter)], np.uint8) for letter in "LNT")
_STRIDE = np.ones(1, np.int32)
_ZERO, _ONE, _MINUS_ONE = np.zeros(1), np.ones(1), -np.ones(1)


@kernel_methods
class Algebra(NamedTuple):
    """Operations on vectors of P numbers and (P, P) matrices."""

    order: NDArray[np.int32]  # (1,): P
    cell: NDArray[np.int32]  # (1,) scratch

    def factorise(self, matrix: Floats, factor: Floats) -> None:
        """Fill `factor` with U such that U'U is `matrix`, nudged if rounding made it singular."""
        order, nudge = self.order.ctypes, 0.0
        while True:
            copy(matrix, factor)
            for index in range(len(factor)):
                factor[index, index] *= 1 + nudge
            _potrf(_L.ctypes, order, factor.ctypes, order, self.cell.ctypes)
            if self.cell[0] == 0 or nudge > 1:
                return
            nudge = max(100 * nudge, 1e-14)

    def whiten(self, factor: Floats, vector: Floats) -> None:
        """Solve `U'x = vector` in place: a gradient in units of the standard deviation."""
        _solve(self.order, factor, _N, vector)

    def colour(self, factor: Floats, vector: Floats) -> None:
        """Solve `Ux = vector` in place: standard normals become a draw with precision U'U."""
        _solve(self.order, factor, _T, vector)

    def multiply(self, matrix: Floats, vector: Floats, product: Floats) -> None:
        order, stride = self.order.ctypes, _STRIDE.ctypes
        _symv(
            _L.ctypes, order, _ONE.ctypes, matrix.ctypes, order,
            vector.ctypes, stride, _ZERO.ctypes, product.ctypes, stride,
        )  # fmt: skip

    def subtract_squares(self, rows: Floats, matrix: Floats) -> None:
        """`matrix -= rows' rows`, for `rows` of shape (N, P)."""
        order, self.cell[0] = self.order.ctypes, len(rows)
        _syrk(
            _L.ctypes, _N.ctypes, order, self.cell.ctypes, _MINUS_ONE.ctypes,
            rows.ctypes, order, _ONE.ctypes, matrix.ctypes, order,
        )  # fmt: skip


@kernel
def _solve(order: Any, factor: Floats, transpose: Any, vector: Floats) -> None:
    _trsv(
        _L.ctypes, transpose.ctypes, _N.ctypes, order.ctypes,
        factor.ctypes, order.ctypes, vector.ctypes, _STRIDE.ctypes,
    )  # fmt: skip


def build_algebra(size: int) -> Algebra:
    return Algebra(np.array([size], np.int32), np.zeros(1, np.int32))


@kernel
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for index in range(left.size):
        total += left[index] * right[index]
    return total


@kernel
def add_scaled(target: Floats, factor: float, source: Floats) -> None:
    for index in range(target.size):
        target[index] += factor * source[index]


@kernel
def log_determinant(factor: Floats) -> float:
    total = 0.0
    for index in range(len(factor)):
        total += 2 * math.log(factor[index, index])
    return total
