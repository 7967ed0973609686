"""The basis functions of the descriptor.

They use only arithmetic operators, so JAX, Numba and Triton all compile the same source.
"""

from math import sqrt
from typing import Any

type Number = Any
type Numbers = tuple[Any, ...]

DEGREES = 4  # l = 0 to 3; the harmonics of degree l have the indices l² to (l + 1)² - 1

# Racah's normalisation: the sum over m of Y(u) Y(v) is the Legendre polynomial of u·v.
_D = sqrt(3)
_F1, _F2, _F3 = sqrt(3 / 8), sqrt(15), sqrt(5 / 8)


def compute_harmonics(x: Number, y: Number, z: Number) -> Numbers:
    """Return the 15 real spherical harmonics of degrees 1 to 3 at the unit vector (x, y, z)."""
    xx, yy, zz = x * x, y * y, z * z
    return (
        x,
        y,
        z,
        _D * x * y,
        _D * y * z,
        _D * z * x,
        _D / 2 * (xx - yy),
        1.5 * zz - 0.5,
        z * (2.5 * zz - 1.5),
        _F1 * x * (5 * zz - 1),
        _F1 * y * (5 * zz - 1),
        _F2 * x * y * z,
        _F2 / 2 * z * (xx - yy),
        _F3 * x * (xx - 3 * yy),
        _F3 * y * (3 * xx - yy),
    )


def compute_harmonics_gradient(x: Number, y: Number, z: Number, weights: Numbers) -> Numbers:
    """Return the Cartesian gradient of the sum of the 15 harmonics times their `weights`."""
    px, py, pz, dxy, dyz, dzx, dxx, dzz, fzzz, fxzz, fyzz, fxyz, fzxx, fxxx, fyyy = weights
    axial, planar, mixed = _F1 * (5 * z * z - 1), x * x - y * y, 2 * x * y
    return (
        px
        + _D * (dxy * y + dzx * z + dxx * x)
        + fxzz * axial
        + _F2 * z * (fxyz * y + fzxx * x)
        + 3 * _F3 * (fxxx * planar + fyyy * mixed),
        py
        + _D * (dxy * x + dyz * z - dxx * y)
        + fyzz * axial
        + _F2 * z * (fxyz * x - fzxx * y)
        + 3 * _F3 * (fyyy * planar - fxxx * mixed),
        pz
        + _D * (dyz * y + dzx * x)
        + z * (3 * dzz + 10 * _F1 * (fxzz * x + fyzz * y))
        + fzzz * (7.5 * z * z - 1.5)
        + _F2 / 2 * (fxyz * mixed + fzxx * planar),
    )


def apply_quadrupole(q: Numbers, v: Numbers) -> Numbers:
    """Return Qv for the traceless symmetric matrix Q with u·Qu = q·(l = 2 harmonics at u)."""
    xy, yz, zx, planar, axial = _D / 2 * q[0], _D / 2 * q[1], _D / 2 * q[2], _D / 2 * q[3], q[4]
    return (
        (planar - 0.5 * axial) * v[0] + xy * v[1] + zx * v[2],
        xy * v[0] - (planar + 0.5 * axial) * v[1] + yz * v[2],
        zx * v[0] + yz * v[1] + axial * v[2],
    )


def compute_quadrupole(v: Numbers, w: Numbers) -> Numbers:
    """Return the gradient of v·Qw with respect to the five components of Q."""
    return (
        _D / 2 * (v[0] * w[1] + v[1] * w[0]),
        _D / 2 * (v[1] * w[2] + v[2] * w[1]),
        _D / 2 * (v[2] * w[0] + v[0] * w[2]),
        _D / 2 * (v[0] * w[0] - v[1] * w[1]),
        v[2] * w[2] - 0.5 * (v[0] * w[0] + v[1] * w[1]),
    )


def compute_spline_weights(t: Number) -> Numbers:
    """Return the weights of four consecutive cubic B-spline coefficients, for 0 <= `t` <= 1."""
    s = 1 - t
    return (
        s * s * s * (1 / 6),
        t * t * (0.5 * t - 1) + 2 / 3,
        s * s * (0.5 * s - 1) + 2 / 3,
        t * t * t * (1 / 6),
    )


def compute_spline_derivatives(t: Number) -> Numbers:
    """Return the derivatives of `compute_spline_weights` with respect to `t`."""
    s = 1 - t
    return -0.5 * s * s, t * (1.5 * t - 2), s * (2 - 1.5 * s), 0.5 * t * t
