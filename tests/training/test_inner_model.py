"""Fitting an inner model for multiple time steps."""

from dataclasses import replace

import numpy as np
import pytest

from firedamp.potential.model import load_model
from firedamp.training.inner_model import fit_inner_model
from support.common import make_box
from support.md_engines import create_engine, sample_thermo


@pytest.mark.long
def test_fitted_inner_model_conserves_energy_on_another_box():
    model = load_model("cho")

    def sample_frames(seed, count):
        atoms = make_box("8 H2O + 4 O2 + 2 CH4", seed=seed)
        engine = create_engine(model, atoms, "langevin", 3000, timestep=0.5, coupling=10)
        for _ in range(count):
            engine.run_steps(30)
            yield engine.get_atoms()

    def measure_energy_range(potential, timestep, interval):
        engine = create_engine(
            potential, start, "none", 3000, timestep=timestep, force_interval=interval
        )
        return np.ptp(sample_thermo(engine, 50, 2 * interval)["total_eV"])

    *_, start = sample_frames(1, 5)
    fitted = replace(model, inner=fit_inner_model(model, list(sample_frames(0, 60)), steps=300))
    assert measure_energy_range(fitted, 0.5, 2) < measure_energy_range(model, 1.0, 1) / 2
