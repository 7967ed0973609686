"""Physical constants in eV, Å, amu and s."""

from scipy import constants

PLANCK = constants.h / constants.e  # eV s
HBAR_SQUARED = constants.hbar**2 / (constants.e * constants.atomic_mass * 1e-20)  # eV amu Å²
WAVENUMBER = 100 * constants.c * PLANCK  # eV in 1 cm⁻¹
KILOJOULE_PER_MOLE = 1e3 / (constants.e * constants.N_A)  # eV
