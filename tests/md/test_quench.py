import numpy as np

from firedamp.chemistry.fragments import find_fragments
from firedamp.labelling.xtb import TightBindingEvaluator
from firedamp.md.quench import run_quench
from firedamp.utils.errors import CalculationError
from support.common import make_box


def test_xtb_quench_makes_new_molecules_and_stays_in_the_box():
    start = make_box("2 NH3 + 1 O2")
    evaluate = TightBindingEvaluator(start).evaluate
    frames = run_quench(evaluate, start, 3000, time_fs=400, save_every_fs=10, seed=1)
    assert len(frames) == 40
    assert any(find_fragments(frame, 1.5) != find_fragments(start, 1.5) for frame in frames)
    assert np.abs(frames[-1].positions - start.cell.lengths() / 2).max() < start.cell[0, 0]


def test_failed_evaluations_and_contacts_do_not_stop_a_quench():
    def fail(positions):
        raise CalculationError("The SCF did not converge.")

    start = make_box("10 O2", 1.0)
    frames = run_quench(fail, start, 3000, time_fs=500, save_every_fs=10, seed=1)
    assert len(frames) == 50
    assert min(np.sort(frame.get_all_distances())[:, 1].min() for frame in frames) < 0.5
