"""The semilocal part of MN15 and its derivatives, for 16 points at a time.

Yu, He, Li and Truhlar, Chem. Sci. 7, 5032 (2016). A density is five Rows: ρ, the three parts of ∇ρ,
and τ = ½ Σ|∇ψ|². A potential is the energy density's derivative in each of the five.
A name such as `w_by_tau` is the partial derivative ∂w/∂τ.
"""

import math

import numpy as np

from firedamp.backends.jit import inline
from firedamp.backends.simd import Rows, Vec, exp2, log, maximum, splat, sqrt

EXACT_EXCHANGE = 0.44

# a[i, j, k] multiplies vⁱ uʲ wᵏ in the exchange's enhancement factor.
_A = np.zeros((4, 4, 6), np.float32)
_A[0, 0, :6] = 0.073852235, -0.839976156, -3.082660125, -1.02881285, -0.811697255, -0.063404387
_A[0, 1, :5] = 2.54805518, -5.031578906, 0.31702159, 2.981868205, -0.749503735
_A[0, 2, :4] = 0.231825661, 1.261961411, 1.665920815, 7.483304941
_A[0, 3, :3] = -2.544245723, 1.384720031, 6.902569885
_A[1, 0, :5] = 1.657399451, 2.98526709, 6.89391326, 2.489813993, 1.454724691
_A[1, 1, :4] = -5.054324071, 2.35273334, 1.299104132, 1.203168217
_A[1, 2, :3] = 0.121595877, 8.048348238, 21.91203659
_A[2, 0, :4] = -1.852335832, -3.4722735, -1.564591493, -2.29578769
_A[2, 1, :3] = 3.666482991, 10.87074639, 9.696691388
_A[3, 0, :3] = 0.630701064, -0.505825216, -3.562354535
# Polynomials in w, which scale the uniform gas's correlation and PBE's gradient term.
_B, _C = np.zeros((2, 9), np.float32)
_B[:5] = 1.093250748, -0.269735037, 6.368997613, -0.245337101, -1.587103441
_B[5:] = 0.124698862, 1.605819855, 0.466206031, 3.484978654
_C[:5] = 1.427424993, -3.57883682, 7.398727547, 3.927810559, 2.789804639
_C[5:] = 4.988320462, 3.079464318, 3.521636859, 4.769671992
_OMEGA, _GAMMA_X = 2.5, 0.004

_SLATER = -1.5 * (3 / (4 * math.pi)) ** (1 / 3)  # × ρ^(4/3), for one spin
_FERMI = (3 * math.pi**2) ** (1 / 3)  # × ρ^(1/3)
_UNIFORM_TAU = 0.3 * _FERMI**2  # × ρ^(5/3), for both spins
_SEITZ = (3 / (4 * math.pi)) ** (1 / 3)  # × ρ^(-1/3)
# Perdew and Wang (1992): A, α₁, β₁ to β₄ for the unpolarised and polarised gas, and the stiffness.
_UNPOLARISED = 0.0310907, 0.21370, 7.5957, 3.5876, 1.6382, 0.49294
_POLARISED = 0.01554535, 0.20548, 14.1189, 6.1977, 3.3662, 0.62517
_STIFFNESS = 0.0168869, 0.11125, 10.357, 3.6231, 0.88026, 0.49671
_SPIN_RANGE = 2 ** (4 / 3) - 2
_SPIN_CURVATURE = 8 / (9 * _SPIN_RANGE)
# Perdew, Burke and Ernzerhof (1996).
_BETA, _GAMMA = 0.06672455060314922, (1 - math.log(2)) / math.pi**2

_DENSITY_FLOOR = 1e-10  # added to each density, to keep every power of it within float32


@inline
def _cube_root(x: Vec) -> Vec:
    estimate = exp2(log(x) * (1 / (3 * math.log(2))))
    return estimate + (x / (estimate * estimate) - estimate) * (1 / 3)


@inline
def _evaluate_polynomial(coefficients: np.ndarray, count: int, x: Vec) -> tuple[Vec, Vec]:
    """Return the value and derivative of the polynomial with the first `count` coefficients."""
    value, derivative = splat(coefficients[count - 1]), splat(0.0)
    for power in range(count - 2, -1, -1):
        value, derivative = value * x + coefficients[power], derivative * x + value
    return value, derivative


@inline
def _compute_kinetic_variable(uniform: Vec, tau: Vec) -> tuple[Vec, Vec, Vec]:
    """Return w, ρ ∂w/∂ρ and ∂w/∂τ. `uniform` is τ of the uniform electron gas."""
    inverse = 1 / (uniform + tau)
    by_tau = -2 * uniform * inverse * inverse
    return (uniform - tau) * inverse, -5 / 3 * tau * by_tau, by_tau


@inline
def evaluate_exchange(density: Rows) -> tuple[Vec, Vec, Vec, Vec]:
    """Return one spin's exchange energy density, and its derivatives in ρ, |∇ρ|² and τ."""
    rho, x, y, z, tau = density
    rho += _DENSITY_FLOOR
    root = _cube_root(rho)
    v = _OMEGA * root / (1 + _OMEGA * root)
    per_sigma = _GAMMA_X / (rho * rho * root * root)
    one_minus_u = 1 / (1 + per_sigma * (x * x + y * y + z * z))
    u = 1 - one_minus_u
    uniform = 2 ** (2 / 3) * _UNIFORM_TAU * rho * root * root
    w, w_by_rho, w_by_tau = _compute_kinetic_variable(uniform, tau)

    factor = by_v = by_u = by_w = splat(0.0)
    for i in range(3, -1, -1):
        inner = inner_by_u = inner_by_w = splat(0.0)
        for j in range(3 - i, -1, -1):
            value, derivative = _evaluate_polynomial(_A[i, j], 6 - i - j, w)
            inner_by_u = inner_by_u * u + inner
            inner, inner_by_w = inner * u + value, inner_by_w * u + derivative
        by_v = by_v * v + factor
        factor, by_u, by_w = factor * v + inner, by_u * v + inner_by_u, by_w * v + inner_by_w

    by_rho = (4 * factor + by_v * v * (1 - v) - 8 * by_u * u * one_minus_u) * (
        1 / 3
    ) + by_w * w_by_rho
    local = _SLATER * rho * root
    by_sigma = local * by_u * per_sigma * one_minus_u * one_minus_u
    return local * factor, _SLATER * root * by_rho, by_sigma, local * by_w * w_by_tau


@inline
def _evaluate_perdew_wang(radius: Vec, root: Vec, parameters: tuple[float, ...]) -> tuple[Vec, Vec]:
    """Return G(r_s) and ρ ∂G/∂ρ. `root` is the square root of `radius`, r_s."""
    a, alpha, b1, b2, b3, b4 = parameters
    series = 2 * a * root * (b1 + root * (b2 + root * (b3 + root * b4)))
    series_derivative = a * root * (b1 + root * (2 * b2 + root * (3 * b3 + root * 4 * b4)))
    logarithm, prefactor = log(1 + 1 / series), -2 * a * (1 + alpha * radius)
    by_radius = -2 * a * alpha * radius * logarithm - prefactor * series_derivative / (
        series * series + series
    )
    return prefactor * logarithm, by_radius * (-1 / 3)


@inline
def _evaluate_uniform_gas(root: Vec, zeta: Vec, up: Vec, down: Vec) -> tuple[Vec, Vec, Vec]:
    """Return ε per electron, ρ ∂ε/∂ρ and ∂ε/∂ζ. `up` and `down` are the cube roots of 1 ± ζ."""
    radius = _SEITZ / root
    unpolarised, unpolarised_by_rho = _evaluate_perdew_wang(radius, sqrt(radius), _UNPOLARISED)
    polarised, polarised_by_rho = _evaluate_perdew_wang(radius, sqrt(radius), _POLARISED)
    stiffness, stiffness_by_rho = _evaluate_perdew_wang(radius, sqrt(radius), _STIFFNESS)
    stiffness *= 1 / _SPIN_CURVATURE
    stiffness_by_rho *= 1 / _SPIN_CURVATURE
    f = ((1 + zeta) * up + (1 - zeta) * down - 2) * (1 / _SPIN_RANGE)
    f_by_zeta = (up - down) * (4 / 3 / _SPIN_RANGE)
    cube = zeta * zeta * zeta
    gap = polarised - unpolarised + stiffness
    mixed = cube * zeta * gap - stiffness
    mixed_by_rho = (
        cube * zeta * (polarised_by_rho - unpolarised_by_rho + stiffness_by_rho) - stiffness_by_rho
    )
    return (
        unpolarised + f * mixed,
        unpolarised_by_rho + f * mixed_by_rho,
        f_by_zeta * mixed + 4 * f * cube * gap,
    )


@inline
def evaluate_correlation(alpha: Rows, beta: Rows) -> tuple[Vec, Vec, Vec, Vec, Vec]:
    """Return the correlation energy density, and its derivatives in ρα, ρβ, total |∇ρ|² and τ."""
    rho = alpha[0] + beta[0] + 2 * _DENSITY_FLOOR
    x, y, z, tau = alpha[1] + beta[1], alpha[2] + beta[2], alpha[3] + beta[3], alpha[4] + beta[4]
    root, zeta = _cube_root(rho), (alpha[0] - beta[0]) / rho
    up = _cube_root(2 * (alpha[0] + _DENSITY_FLOOR) / rho)
    down = _cube_root(2 * (beta[0] + _DENSITY_FLOOR) / rho)
    gas, gas_by_rho, gas_by_zeta = _evaluate_uniform_gas(root, zeta, up, down)

    # PBE's H = γφ³ ln(1 + excess × ratio), with ratio = (s + s²)/(1 + s + s²) and s = A t².
    phi = (up * up + down * down) * 0.5
    scale = _GAMMA * phi * phi * phi
    excess = maximum(exp2(gas / scale * (-1 / math.log(2))) - 1, 1e-6)
    per_sigma = _BETA / _GAMMA * math.pi / (16 * _FERMI) / (root * phi * phi * rho * rho * excess)
    s = per_sigma * (x * x + y * y + z * z)
    inverse = 1 / (1 + s + s * s)
    ratio, ratio_by_s = (s + s * s) * inverse, (1 + 2 * s) * inverse * inverse
    argument = 1 + excess * ratio
    h, h_by_s = scale * log(argument), scale * excess * ratio_by_s / argument
    h_by_gas = (s * ratio_by_s - ratio) * (excess + 1) / argument
    h_by_rho = h_by_gas * gas_by_rho - 7 / 3 * h_by_s * s
    log_phi_by_zeta = (1 / up - 1 / down) / (3 * phi)
    h_by_zeta = h_by_gas * gas_by_zeta
    h_by_zeta += log_phi_by_zeta * (3 * (h - h_by_gas * gas) - 2 * h_by_s * s)

    w, w_by_rho, w_by_tau = _compute_kinetic_variable(_UNIFORM_TAU * rho * root * root, tau)
    b, b_by_w = _evaluate_polynomial(_B, 9, w)
    c, c_by_w = _evaluate_polynomial(_C, 9, w)
    energy, by_w = b * gas + c * h, b_by_w * gas + c_by_w * h
    by_rho = energy + b * gas_by_rho + c * h_by_rho + by_w * w_by_rho
    by_zeta = b * gas_by_zeta + c * h_by_zeta
    return (
        rho * energy,
        by_rho + by_zeta * (1 - zeta),
        by_rho - by_zeta * (1 + zeta),
        rho * c * h_by_s * per_sigma,
        rho * by_w * w_by_tau,
    )
