"""VASP's OUTCAR and vasprun.xml, split into ionic steps whose numbers ASE parses.

ASE's own readers fail on machine-learned steps or skip them, and report neither convergence nor
charge. Here every geometry is a frame, and one without a label has `EXCLUSION_KEY` in `info`.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TextIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from ase import Atoms

from firedamp.io.label_keys import EXCLUSION_KEY, MACHINE_LEARNED, UNCONVERGED
from firedamp.io.text_reader import open_decoded

_OUTCAR_SIGNATURE = re.compile(rb"^ ?vasp\.\d.*^ POTCAR:", re.MULTILINE | re.DOTALL)
_STEP_END = "FREE ENERGIE OF THE ION-ELECTRON SYSTEM"
_ITERATION = re.compile(r"-+ *Iteration +[\d*]+ *\(")
_LOOP_ABORTED = re.compile(r"aborting loop(?! because EDIFF is reached)")
# The echo of the INCAR comes first, so the last match is the value that VASP used.
_NELM = re.compile(r"^ *NELM *= *(\d+)", re.MULTILINE)
_NELECT = re.compile(r"^ *NELECT *= *([\d.]+) +total number", re.MULTILINE)
_VALENCES = re.compile(r"^ *ZVAL *=((?: *\d+\.\d\d)+) *$", re.MULTILINE)
_DEFAULT_NELM = 60
_SAME_POSITION_TOLERANCE = 2e-5  # Å; an OUTCAR prints five decimals


def is_outcar(head: bytes) -> bool:
    """Return whether `head`, the first bytes of a file, has the header of an OUTCAR."""
    return bool(_OUTCAR_SIGNATURE.search(head))


def is_vasprun(head: bytes) -> bool:
    """Return whether `head`, the first bytes of a file, has the root element of a vasprun.xml."""
    return b"<modeling>" in head


def read_outcar(path: Path) -> Iterator[Atoms]:
    """Yield the ionic steps of an OUTCAR, each with a calculator unless it is excluded."""
    with open_decoded(path) as file:
        yield from _drop_repeated_predictions(_parse_outcar(file))


def read_vasprun(path: Path) -> Iterator[Atoms]:
    """Yield the ionic steps of a vasprun.xml, each with a calculator unless it is excluded."""
    with open_decoded(path) as file:
        yield from _drop_repeated_predictions(_parse_vasprun(file))


def _drop_repeated_predictions(frames: Iterable[Atoms]) -> Iterator[Atoms]:
    """VASP prints its force field's prediction before the ab initio result for that geometry."""
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        if not (
            following is not None
            and frame.info.get(EXCLUSION_KEY) == MACHINE_LEARNED
            and following.info.get(EXCLUSION_KEY) != MACHINE_LEARNED
            and abs(frame.positions - following.positions).max() < _SAME_POSITION_TOLERANCE
        ):
            yield frame


def _build_charge_info(charge: float) -> dict[str, float]:
    return {"charge": round(charge, 3)} if round(charge, 3) else {}


def _split_outcar(file: TextIO) -> Iterator[list[str]]:
    """Yield the lines of each complete ionic step; the first step includes the header."""
    lines = []
    for line in file:
        lines.append(line)
        if _STEP_END in line:
            lines += (energy_lines := list(islice(file, 4)))
            if len(energy_lines) == 4 and "sigma->0" in lines[-1]:
                yield lines
            lines = []


def _parse_outcar(file: TextIO) -> Iterator[Atoms]:
    # ase.io is slow to import.
    from ase.calculators.singlepoint import SinglePointCalculator
    from ase.io.vasp_parsers import vasp_outcar_parsers as outcar

    steps = _split_outcar(file)
    if (first_step := next(steps, None)) is None:
        raise ValueError("it ends before the energy of the first ionic step")
    header_parser = outcar.OutcarHeaderParser([outcar.SpeciesTypes(), outcar.IonsPerSpecies()])
    header, text = header_parser.build(first_step), "".join(first_step)
    max_iterations = int((_NELM.findall(text) or [_DEFAULT_NELM])[-1])
    info = _build_charge_info(_compute_outcar_charge(first_step, text))
    cell = None
    for lines in chain([first_step], steps):
        exclusion = _classify_outcar_step(lines, max_iterations)
        parsers = [outcar.Cell(), outcar.PositionsAndForces()]
        if not exclusion:
            parsers += [outcar.Stress(), outcar.Magmom(), outcar.Magmoms()]
        results = outcar.OutcarChunkParser(header, parsers).parse(lines)
        cell = results.pop("cell", cell)
        if "positions" not in results:  # NWRITE < 2 prints them for the first and last step only
            continue
        if cell is None:
            raise ValueError("it has no direct lattice vectors")
        atoms = Atoms(header["symbols"], results.pop("positions"), cell=cell, pbc=True, info=info)
        if exclusion:
            atoms.info[EXCLUSION_KEY] = exclusion
        else:
            # "free  energy   TOTEN  = …". ASE's parser fails on the extra columns of vdW builds.
            energy = float(lines[-3].split("=")[1].split()[0])
            atoms.calc = SinglePointCalculator(atoms, energy=energy, free_energy=energy, **results)
        yield atoms


def _compute_outcar_charge(lines: list[str], text: str) -> float:
    from ase.io.vasp_parsers import vasp_outcar_parsers as outcar

    valences, electron_counts = _VALENCES.findall(text), _NELECT.findall(text)
    if not (valences and electron_counts):
        return 0.0
    ion_counts = outcar.OutcarHeaderParser([outcar.IonsPerSpecies()]).parse(lines)["ion_types"]
    # The row wraps after eight types.
    type_valences = np.array(re.findall(r"\d+\.\d\d", " ".join(valences)), float)
    return float(type_valences[-len(ion_counts) :] @ ion_counts) - float(electron_counts[-1])


def _classify_outcar_step(lines: list[str], max_iterations: int) -> str | None:
    """Return the reason why a step is not a valid label, or None."""
    if f"ML {_STEP_END}" in lines[-5]:
        return MACHINE_LEARNED
    # VASP 5 prints "EDIFF is reached" at NELM iterations too.
    iteration_count = sum("Iteration" in line and bool(_ITERATION.search(line)) for line in lines)
    if iteration_count >= max_iterations or _LOOP_ABORTED.search("".join(lines)):
        return UNCONVERGED
    return None


def _stream_sections(file: TextIO) -> Iterator[Element]:
    """Yield each complete child of the root element. A killed job leaves the last one open."""
    depth = 0
    parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser(["start", "end"])
    while block := file.read(1 << 16):
        parser.feed(block)
        for event, element in parser.read_events():  # type: ignore[misc]
            depth += 1 if event == "start" else -1
            if event == "end" and depth == 1 and isinstance(element, Element):
                yield element
                element.clear()


def _parse_vasprun(file: TextIO) -> Iterator[Atoms]:
    from ase.io.vasp import atoms_from_step

    parameters: dict[str, float] = {}
    template, initial_structure, step_count = Atoms(), None, 0
    for section in _stream_sections(file):
        if section.tag == "parameters":
            for name in "NELM", "NELECT", "PSTRESS":  # the first NELM; a later one is for GW
                with suppress(ValueError):
                    parameters[name.lower()] = float(section.findtext(f".//i[@name='{name}']", ""))
        elif section.tag == "atominfo":
            template = _build_template(section, parameters.get("nelect"))
        elif section.tag == "structure" and section.get("name") == "initialpos":
            initial_structure = _build_geometry(section, template, UNCONVERGED)
        elif section.tag == "structure" and section.get("name") is None:
            step_count += 1
            yield _build_geometry(section, template, MACHINE_LEARNED)
        elif section.tag == "calculation" and (structure := section.find("structure")) is not None:
            step_count += 1
            iteration_count = len(section.findall("scstep"))
            if not iteration_count:
                yield _build_geometry(structure, template, MACHINE_LEARNED)
            elif iteration_count >= parameters.get("nelm", _DEFAULT_NELM):
                yield _build_geometry(structure, template, UNCONVERGED)
            else:
                yield atoms_from_step(section, np.zeros((0, 3)), [], parameters, template.copy())
    if not step_count and initial_structure is not None:
        yield initial_structure


def _build_template(atominfo: Element, electron_count: float | None) -> Atoms:
    symbols = [row.findtext("c", "").strip() for row in atominfo.iterfind("*[@name='atoms']/*/rc")]
    # The columns are the atom count, element, mass, valence and pseudopotential.
    types = [list(row.itertext()) for row in atominfo.iterfind("*[@name='atomtypes']/*/rc")]
    types = [[text for text in row if text.strip()] for row in types]
    charge = 0.0
    if types and electron_count is not None:
        charge = sum(int(row[0]) * float(row[3]) for row in types) - electron_count
    return Atoms(symbols, pbc=True, info=_build_charge_info(charge))


def _build_geometry(structure: Element, template: Atoms, exclusion: str) -> Atoms:
    cell, scaled_positions = (
        np.array([(row.text or "").split() for row in structure.iterfind(path)], float)
        for path in ("crystal/varray[@name='basis']/v", "varray[@name='positions']/v")
    )
    atoms = template.copy()
    atoms.cell = cell
    atoms.set_scaled_positions(scaled_positions)
    atoms.info[EXCLUSION_KEY] = exclusion
    return atoms
