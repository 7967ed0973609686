"""OUTCAR and vasprun.xml: energies, excluded steps and charges."""

import gzip
from pathlib import Path

import ase
import ase.io
import numpy as np
import pytest

import firedamp
from firedamp import InputError
from firedamp.dataset.labels import read_labels
from firedamp.io.structures import read_structures

NELM = 6
MACHINE_LEARNED = 0  # the SCF iteration count of such a step


def format_outcar(steps, electron_count=7):
    """Return an OUTCAR of OH. A step is (bond length, SCF iterations); TOTEN is -bond length."""
    text = f""" vasp.6.3.0
   NELM = 99 ! the INCAR's echo
{" POTCAR:    PAW_PBE O 08Apr2002\n POTCAR:    PAW_PBE H 15Jun2001\n" * 2}
   ions per type =               1   1
   NELM   =      {NELM};   NELMIN=  2; NELMDL= -5     # of ELM steps
   ZVAL   =   6.00
   ZVAL   =   1.00
   NELECT =       {electron_count}.0000    total number of electrons
"""
    for number, (length, iteration_count) in enumerate(steps, start=1):
        ml = "" if iteration_count else "ML "
        for iteration in range(1, iteration_count + 1):
            text += f"------- Iteration {number:6}({iteration:4})  -------\n"
        text += "------- aborting loop because EDIFF is reached -------\n" * (not ml)
        text += f"""      direct lattice vectors                 reciprocal lattice vectors
     8.0 0.0 0.0 0.125 0 0
     0.0 8.0 0.0 0 0.125 0
     0.0 0.0 8.0 0 0 0.125
 POSITION                                       TOTAL-FORCE (eV/Angst) {ml and "(ML)"}
 -------
      0.0 0.0 0.0 0.0 0.0 -1.0
      0.0 0.0 {length} 0.0 0.0 1.0

  {ml}FREE ENERGIE OF THE ION-ELECTRON SYSTEM (eV)
  -------
  free  energy {ml or "  "}TOTEN  =  {-length} eV

  {ml}energy  without entropy=  -9.0  {ml}energy(sigma->0) =  -9.5
"""
    return text


def format_vasprun(steps, electron_count=7):
    """Return the vasprun.xml that corresponds to `format_outcar`."""
    text = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<modeling>
 <parameters>
  <separator><i name="NELECT">{electron_count}</i><i type="int" name="NELM">{NELM}</i></separator>
  <separator name="response functions"><i type="int" name="NELM">1</i></separator>
 </parameters>
 <atominfo>
  <array name="atoms"><set><rc><c>O </c><c>1</c></rc><rc><c>H </c><c>2</c></rc></set></array>
  <array name="atomtypes"><set>
   <rc><c>1</c><c>O </c><c>16.0</c><c>6.0</c><c>PAW_PBE O</c></rc>
   <rc><c>1</c><c>H </c><c>1.0</c><c>1.0</c><c>PAW_PBE H</c></rc>
  </set></array>
 </atominfo>
"""
    for length, iteration_count in steps:
        energy = f'<energy><i name="e_fr_energy">{-length}</i><i name="e_0_energy">-9</i></energy>'
        step = f"""<structure>
  <crystal><varray name="basis"><v>8 0 0</v><v>0 8 0</v><v>0 0 8</v></varray></crystal>
  <varray name="positions"><v>0 0 0</v><v>0 0 {length / 8}</v></varray>
 </structure>
 <varray name="forces"><v>0 0 -1</v><v>0 0 1</v></varray>{energy}
"""
        iterations = f"<scstep>{energy}</scstep>" * iteration_count
        text += f"<calculation>{iterations}{step}</calculation>" if iteration_count else step
    return text + "</modeling>\n"


@pytest.fixture(params=[format_outcar, format_vasprun])
def format_output(request):
    return request.param


@pytest.fixture
def path(tmp_path):
    return tmp_path / "job-17.txt"  # the format is recognized by content


def test_only_converged_ab_initio_steps_are_labels(format_output, path, tmp_path, caplog):
    steps = [(1.0, MACHINE_LEARNED), (1.0, 4), (1.1, MACHINE_LEARNED), (1.2, NELM), (1.3, NELM - 1)]
    path.write_bytes(gzip.compress(format_output(steps).encode()))
    message = "1 machine-learned step (frame 2) and 1 unconverged step (frame 3) of the 4"
    converted = [firedamp.convert(path, tmp_path / name) for name in ("data", "out.extxyz")]
    assert all(message in result.notes[0] for result in converted)
    for source in path, *(result.path for result in converted):
        labels = read_labels([source])
        assert [label.energy for label in labels] == pytest.approx([-1.0, -1.3])
        assert [label.atoms.positions[1, 2] for label in labels] == pytest.approx([1.0, 1.3])
        assert labels[1].forces[:, 2].tolist() == [-1, 1]
    assert caplog.text.count(message) == 1
    lengths = [atoms.positions[1, 2] for atoms in read_structures(path)]
    assert lengths == pytest.approx([1.0, 1.1, 1.2, 1.3])


@pytest.mark.parametrize(
    ("iteration_count", "reason"), [(NELM, "unconverged"), (MACHINE_LEARNED, "machine-learned")]
)
def test_output_without_labels_is_rejected(format_output, path, iteration_count, reason):
    path.write_text(format_output([(1.0, iteration_count), (1.1, iteration_count)]))
    with pytest.raises(InputError, match=rf"only 2 {reason} steps \(frames 1, 2\)"):
        read_labels([path])


def test_step_that_vasp_declares_unconverged_is_excluded(path):
    text = format_outcar([(1.0, 2), (1.1, 2)])
    path.write_text(text.replace("because EDIFF is reached", "EDIFF was not reached", 1))
    assert [label.energy for label in read_labels([path])] == [-1.1]


def test_charged_cell_is_rejected(format_output, path):
    path.write_text(format_output([(1.0, 4)], electron_count=8))
    with pytest.raises(InputError, match="charge=-1"):
        read_labels([path])


def test_truncated_output_gives_its_complete_steps(format_output, path):
    text = format_output([(1.0, 4), (1.125, 4)])
    path.write_text(text[: text.rindex("-1.125") + 4])
    assert [label.energy for label in read_labels([path])] == [-1.0]


@pytest.mark.parametrize("name", ["OUTCAR_example_1", "vasprun_pstress.xml"])
def test_real_output_matches_ase(name, tmp_path):
    source = Path(ase.__file__).parent / "test/testdata/vasp" / name
    expected = ase.io.read(source)
    actual = ase.io.read(firedamp.convert(source, tmp_path / "out.extxyz").path)
    assert actual.get_potential_energy() == expected.get_potential_energy(force_consistent=True)
    np.testing.assert_allclose(actual.positions, expected.positions, atol=1e-7)
    np.testing.assert_allclose(actual.get_forces(), expected.calc.results["forces"], atol=1e-7)
    np.testing.assert_allclose(actual.get_stress(), expected.get_stress())
