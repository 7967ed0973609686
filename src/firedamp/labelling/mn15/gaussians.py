"""Cartesian Gaussian basis functions and their derivatives, at 16 points at a time."""

import math
from typing import NamedTuple

import numpy as np
from pyscf import gto

from firedamp.backends.jit import inline
from firedamp.backends.simd import Rows, Vec, add_scaled, dot, exp2, scale_rows, splat

# libcint omits these from its coefficients for s and p, though its integrals include them.
_ANGULAR_FACTOR = {0: math.sqrt(1 / (4 * math.pi)), 1: math.sqrt(3 / (4 * math.pi))}


class GaussianBasis(NamedTuple):
    """A basis set as flat arrays for kernels, in atomic units."""

    centres: np.ndarray  # [shell, 3]
    atoms: np.ndarray  # [shell]
    first_primitive: np.ndarray  # [shell + 1]
    first_function: np.ndarray  # [shell + 1]
    exponents: np.ndarray  # [primitive]
    coefficients: np.ndarray  # [primitive]
    powers: np.ndarray  # [function, 3] of x, y and z


def pack_basis(molecule: gto.Mole) -> GaussianBasis:
    """Return the basis set of `molecule`, whose shells must be Cartesian, each one contraction."""
    shells = range(molecule.nbas)
    degrees = [molecule.bas_angular(shell) for shell in shells]
    atoms = np.array([molecule.bas_atom(shell) for shell in shells])
    exponents = [molecule.bas_exp(shell) for shell in shells]
    coefficients = [
        molecule._libcint_ctr_coeff(shell)[:, 0] * _ANGULAR_FACTOR.get(l, 1)
        for shell, l in enumerate(degrees)
    ]
    powers = [(l - k, k - z, z) for l in degrees for k in range(l + 1) for z in range(k + 1)]
    return GaussianBasis(
        centres=molecule.atom_coords()[atoms].astype(np.float32),
        atoms=atoms,
        first_primitive=np.cumsum([0, *map(len, exponents)]),
        first_function=molecule.ao_loc.astype(np.int64),
        exponents=np.concatenate(exponents, dtype=np.float32),
        coefficients=np.concatenate(coefficients, dtype=np.float32),
        powers=np.array(powers),
    )


@inline
def evaluate_shell(basis: GaussianBasis, shell: int, points: Rows) -> tuple[Rows, Rows]:
    """Return the offsets of `points` from the shell's centre, and its radial function R, R′, R″.

    A prime is (1/r) d/dr.
    """
    centre = basis.centres[shell]
    offset = points[0] - centre[0], points[1] - centre[1], points[2] - centre[2]
    distance_squared = dot(offset, offset)
    value = first = second = splat(0.0)
    for primitive in range(basis.first_primitive[shell], basis.first_primitive[shell + 1]):
        exponent = basis.exponents[primitive]
        term = basis.coefficients[primitive] * exp2(distance_squared * (-exponent / math.log(2)))
        value += term
        first -= 2 * exponent * term
        second += 4 * exponent * exponent * term
    return offset, (value, first, second)


@inline
def _evaluate_power(x: Vec, exponent: int) -> tuple[Vec, Vec, Vec]:
    """Return xⁿ and its first two derivatives."""
    value, first, second = splat(1.0), splat(0.0), splat(0.0)
    for _ in range(exponent):
        value, first, second = value * x, first * x + value, second * x + 2 * first
    return value, first, second


@inline
def _evaluate_monomial(
    offset: Rows, powers: np.ndarray
) -> tuple[Vec, Rows, tuple[Rows, Rows, Rows]]:
    """Return the value, gradient and Hessian of xⁱ yʲ zᵏ."""
    x, dx, ddx = _evaluate_power(offset[0], powers[0])
    y, dy, ddy = _evaluate_power(offset[1], powers[1])
    z, dz, ddz = _evaluate_power(offset[2], powers[2])
    xy, xz, yz = dx * dy * z, dx * y * dz, x * dy * dz
    hessian = (ddx * y * z, xy, xz), (xy, x * ddy * z, yz), (xz, yz, x * y * ddz)
    return x * y * z, (dx * y * z, x * dy * z, x * y * dz), hessian


@inline
def evaluate_function(offset: Rows, radial: Rows, powers: np.ndarray) -> Rows:
    """Return a basis function's value and gradient, from the results of `evaluate_shell`."""
    value, gradient, _ = _evaluate_monomial(offset, powers)
    x, y, z = add_scaled(scale_rows(gradient, radial[0]), offset, value * radial[1])
    return value * radial[0], x, y, z


@inline
def compute_weighted_gradient(
    offset: Rows, radial: Rows, powers: np.ndarray, weights: Rows
) -> Rows:
    """Return the gradient of `weights` · `evaluate_function`, with the weights constant."""
    value, gradient, hessian = _evaluate_monomial(offset, powers)
    value_weight, gradient_weights = weights[0], weights[1:]
    radial_weight = dot(offset, gradient_weights)
    offset_factor = (
        radial[1] * (value * value_weight + dot(gradient, gradient_weights))
        + radial[2] * value * radial_weight
    )
    total = scale_rows(gradient, radial[0] * value_weight + radial[1] * radial_weight)
    total = add_scaled(
        add_scaled(total, offset, offset_factor), gradient_weights, value * radial[1]
    )
    hessian_product = (
        dot(hessian[0], gradient_weights),
        dot(hessian[1], gradient_weights),
        dot(hessian[2], gradient_weights),
    )
    return add_scaled(total, hessian_product, radial[0])
