"""Trajectories with known events, from a script or from Gillespie's algorithm."""

from collections import Counter
from itertools import product

import numpy as np
from ase import Atoms
from scipy.spatial.transform import Rotation

from firedamp.chemistry.packing import build_geometry
from firedamp.chemistry.species_parser import parse_species

FRAME_INTERVAL_FS = 10.0  # fs between frames
AVOGADRO = 6.02214076e23
_SITE_SPACING = 7.0  # Å; each molecule has its own lattice site


def split_equation(equation):
    return [side.split(" + ") for side in equation.split(" => ")]


class ScriptedTrajectory:
    """Molecules on a lattice, which vibrate, drift through the faces and react on demand."""

    def __init__(self, counts, seed=0, sites=5):
        self.rng, self.edge = np.random.default_rng(seed), sites * _SITE_SPACING
        self.free_sites = [
            _SITE_SPACING * np.array(site) for site in product(range(sites), repeat=3)
        ]
        names = list(Counter(counts).elements())
        self.numbers = self.rng.permutation(
            np.concatenate([_build_geometry(n).numbers for n in names])
        )
        self.rest_positions = np.zeros((len(self.numbers), 3))
        self.molecules, self.frames, self.true_events = [], [], []
        self._place_molecules(names, range(len(self.numbers)))

    def add_frames(self, time_fs):
        for _ in range(round(time_fs / FRAME_INTERVAL_FS)):
            perturbed = self.rest_positions + self.rng.uniform(
                -0.08, 0.08, self.rest_positions.shape
            )
            self.frames.append((perturbed + 0.05 * len(self.frames)) % self.edge)

    def react(self, equation):
        reactants, products = split_equation(equation)
        consumed = self._remove_molecules(reactants)
        atoms = sorted(atom for _, atom_indices, _ in consumed for atom in atom_indices)
        self.free_sites += [site for _, _, site in consumed]
        self._place_molecules(products, atoms)
        self.true_events.append((len(self.frames) * FRAME_INTERVAL_FS / 1000, equation, atoms))

    def recross(self, equation, time_fs):
        before = (
            self.rest_positions.copy(),
            self.molecules.copy(),
            self.free_sites.copy(),
            self.true_events.copy(),
        )
        self.react(equation)
        self.add_frames(time_fs)
        self.rest_positions, self.molecules, self.free_sites, self.true_events = before

    def collide(self, fixed_name, moved_name, time_fs):
        """Hold two molecules with their nearest atoms at the length of a bond."""
        self.molecules += (pair := self._remove_molecules([fixed_name, moved_name]))
        (_, fixed, _), (_, moved, _) = pair
        top, bottom = self.rest_positions[fixed, 2].argmax(), self.rest_positions[moved, 2].argmin()
        before = self.rest_positions.copy()
        self.rest_positions[moved] += (
            self.rest_positions[fixed[top]] + (0, 0, 1.1) - self.rest_positions[moved[bottom]]
        )
        self.add_frames(time_fs)
        self.rest_positions = before

    def write_dump(self, path, stride=1, expansion=1.0):
        """As a LAMMPS dump with steps of 0.25 fs. The cell may grow steadily along x."""
        frames, symbols = self.frames[::stride], Atoms(self.numbers).get_chemical_symbols()
        rows = "".join(f"{k + 1} {symbol} %.3f %.3f %.3f\n" for k, symbol in enumerate(symbols))
        with path.open("w") as file:
            for index, scale in enumerate(np.linspace(1, expansion, len(frames))):
                positions = frames[index].copy()
                if expansion != 1:  # no molecule may lie across the face that moves
                    drift = 0.05 * index * stride
                    positions[:, 0] = (positions[:, 0] - drift + _SITE_SPACING / 2) % self.edge
                file.write(f"ITEM: TIMESTEP\n{40 * stride * index}\n")
                file.write(f"ITEM: NUMBER OF ATOMS\n{len(symbols)}\nITEM: BOX BOUNDS pp pp pp\n")
                file.write(f"0 {scale * self.edge}\n0 {self.edge}\n0 {self.edge}\n")
                file.write("ITEM: ATOMS id element x y z\n" + rows % tuple(positions.ravel()))
        return path

    def _remove_molecules(self, names):
        """Remove and return the newest molecule of each of `names`."""
        removed = []
        for name in names:
            index = max(k for k, molecule in enumerate(self.molecules) if molecule[0] == name)
            removed.append(self.molecules.pop(index))
        return removed

    def _place_molecules(self, names, atoms):
        atoms = list(atoms)
        for name in names:
            geometry = _build_geometry(name)
            site = self.free_sites.pop(self.rng.integers(len(self.free_sites)))
            atom_indices = []
            for number in geometry.numbers:
                atom_indices.append(next(atom for atom in atoms if self.numbers[atom] == number))
                atoms.remove(atom_indices[-1])
            self.rest_positions[atom_indices] = (
                Rotation.random(rng=self.rng).apply(geometry.positions) + site
            )
            self.molecules.append((name, atom_indices, site))
        assert not atoms


def _build_geometry(name):
    return build_geometry(parse_species(name))


def simulate_gillespie(counts, constants, volume, duration_fs, rng):
    """Yield times (fs) and equations. `constants` are in cm, mol and s, and `volume` in Å³."""
    counts, time, molar_volume = Counter(counts), 0.0, volume * 1e-24 * AVOGADRO
    while True:
        propensities = []
        for equation, k in constants.items():
            first, *second = split_equation(equation)[0]
            partners = (counts[second[0]] - (second[0] == first)) / molar_volume if second else 1
            propensities.append(1e-15 * k * counts[first] * partners)
        if (
            not sum(propensities)
            or (time := time + rng.exponential(1 / sum(propensities))) > duration_fs
        ):
            return
        equation = list(constants)[
            rng.choice(len(propensities), p=np.divide(propensities, sum(propensities)))
        ]
        counts.subtract(split_equation(equation)[0])
        counts.update(split_equation(equation)[1])
        yield time, equation
