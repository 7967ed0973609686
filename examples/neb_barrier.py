"""The barrier of CH4 + H → CH3 + H2, by a nudged elastic band in ASE.

python examples/neb_barrier.py [IMAGES]
"""

import sys

import numpy as np
from ase import Atoms
from ase.mep import NEB
from ase.optimize import BFGS, FIRE

import firedamp

IMAGE_COUNT = int(sys.argv[1]) if len(sys.argv) > 1 else 9
KCAL_PER_MOL = 23.0605  # per eV


def build_methyl_complex(near_distance: float, far_distance: float) -> Atoms:
    """CH3 with two more hydrogens along its axis, at these distances in Å from the carbon."""
    methyl_h = [(1.03 * np.cos(a), 1.03 * np.sin(a), -0.3) for a in np.radians([0, 120, 240])]
    atoms = Atoms("CH5", [(0, 0, 0), *methyl_h, (0, 0, near_distance), (0, 0, far_distance)])
    atoms.calc = firedamp.Calculator()
    return atoms


reactants, products = build_methyl_complex(1.09, 3.3), build_methyl_complex(2.55, 3.3)
for endpoint in reactants, products:
    BFGS(endpoint, logfile=None).run(fmax=0.03, steps=200)

images = [reactants, *(build_methyl_complex(1.09, 3.3) for _ in range(IMAGE_COUNT - 2)), products]
band = NEB(images, climb=True, k=1.0, method="improvedtangent")
band.interpolate()
if not FIRE(band, logfile=None).run(fmax=0.02, steps=2000):
    sys.exit("The band did not converge.")

energies = np.array([image.get_potential_energy() for image in images])
energies -= energies[0]
top = images[energies.argmax()]
print(f"Barrier: {energies.max():.3f} eV, or {KCAL_PER_MOL * energies.max():.1f} kcal/mol")
print(f"Reaction energy: {energies[-1]:.3f} eV")
print(f"At the top: C–H {top.get_distance(0, 4):.2f} Å, H–H {top.get_distance(4, 5):.2f} Å")
if len(top.calc.model.members) > 1:
    print(f"Maximum model deviation there: {top.calc.get_deviation(top).max():.3f} eV/Å")
