"""Load a reference mechanism from Cantera YAML, CHEMKIN, CTI or CTML as an ideal gas."""

import io
import os
import re
import warnings
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cantera as ct
import yaml

from firedamp.kinetics.cti_validation import validate_cti
from firedamp.utils.errors import InputError

_GAS_MODELS = "ideal-gas", "Redlich-Kwong", "Peng-Robinson", "plasma"
_CONVERTERS = {".cti": "cti2yaml", ".xml": "ctml2yaml", ".ctml": "ctml2yaml"}
_MAX_RELOADS = 20  # Cantera reports only one pair of undeclared duplicates at a time
_HEADER_BYTES = 1 << 18  # read to find the first CHEMKIN keyword
_MAX_MESSAGE_LENGTH = 300
_SPECIES_DICTIONARY = "species_dictionary.txt"
# A YAML phase takes species or reactions from another file by the key FILE/SECTION.
_IMPORT = re.compile(r"""(?:["'{\[,]|- )\s*+(?P<name>[^"'{\[,\n]+?\.ya?ml)(?=/)""")


class LoadedReference(NamedTuple):
    """A loaded mechanism.

    Attributes:
        gas: Its ideal-gas phase.
        rejected_equations: Those of the entries that Cantera rejected.
        notes: Warnings for the summary.
        source_paths: The mechanism file, then the files that belong to it or that it imports. Empty
            for a mechanism from Cantera's data directories.
    """

    gas: ct.Solution
    rejected_equations: list[str]
    notes: list[str]
    source_paths: list[Path]


def format_cantera_error(error: Exception | str) -> str:
    """Return the text of a Cantera error on one line, without its banners and source excerpt."""
    lines = [
        line
        for line in str(error).splitlines()
        if not re.match(r"[*|>' ]|.* thrown by|at P = ", line)
    ]
    return " ".join(filter(None, lines))[:_MAX_MESSAGE_LENGTH].rstrip(". ")


def load_reference(source: Path | str) -> LoadedReference:
    """Load `source`, a path or the name of a file in Cantera's data directories.

    Raises:
        InputError: If `source` is missing, cannot be converted, or does not define a gas.
    """
    path = Path(source).expanduser()
    converter = _select_converter(path) if path.is_file() else None
    notes: list[str] = []
    thermo_path = None
    try:
        with warnings.catch_warnings(action="ignore"):  # of discontinuous NASA polynomials
            if converter == "ck2yaml" and (thermo_path := _find_thermo_file(path)):
                notes.append(
                    f"{path.name} was read with the thermochemistry in {thermo_path.name}."
                )
            if converter:
                gas, rejected = _load_text(_convert_to_yaml(path, converter, thermo_path))
            else:
                gas, rejected = _load_file(path)
            gas = _make_ideal_gas(gas, source)
        for species in gas.species():
            species.input_data  # noqa: B018  # its notes are decoded only now
    except InputError:
        raise
    except UnicodeError:
        raise InputError(f"`reference` {source} is not UTF-8 YAML. Save it as that.") from None
    except (RuntimeError, ValueError, yaml.YAMLError) as error:
        raise _describe_failure(source, converter, error) from None
    if rejected:
        notes.append(
            f"Cantera rejects these entries of {path.name}, so their reactions have no "
            f"k_reference: {'; '.join(rejected)}. Correct them, or merge duplicates into one entry."
        )
    return LoadedReference(gas, rejected, notes, _list_source_paths(path, thermo_path))


def read_adjacency_lists(source: Path | str) -> dict[str, str]:
    """Return the entries, by name, of the RMG species_dictionary.txt beside `source`, if any."""
    path = Path(source).expanduser()
    dictionary_path = path.with_name(_SPECIES_DICTIONARY)
    if not (path.is_file() and dictionary_path.is_file()):
        return {}
    text = dictionary_path.read_text(encoding="utf-8-sig", errors="replace")
    return {block.split()[0]: block for block in re.split(r"\n\s*\n", text) if block.strip()}


def redirect_imports(text: str, directory: Path, new_paths: Mapping[Path, Path]) -> str:
    """Return YAML `text`, from a file in `directory`, with its imports moved to `new_paths`."""

    def replace_name(match: re.Match[str]) -> str:
        new_path = new_paths.get(directory / match["name"])
        return match[0].removesuffix(match["name"]) + new_path.as_posix() if new_path else match[0]

    return _IMPORT.sub(replace_name, text)


def _list_source_paths(path: Path, thermo_path: Path | None) -> list[Path]:
    if not path.is_file():
        return []
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    imported_paths = [path.parent / match["name"] for match in _IMPORT.finditer(text)]
    candidates = [thermo_path, *imported_paths, path.with_name(_SPECIES_DICTIONARY)]
    return list(dict.fromkeys([path, *(p for p in candidates if p and p.is_file())]))


def _describe_failure(source: Path | str, converter: str | None, error: Exception) -> InputError:
    if not Path(source).expanduser().is_file():
        return InputError(
            f"`reference` {source} is neither a file nor one of Cantera's mechanisms of a gas, "
            "such as gri30.yaml."
        )
    hint = (
        f"Run Cantera's {converter} on it to see every error."
        if converter
        else "Give a Cantera YAML, CHEMKIN, CTI or CTML file that defines a gas phase."
    )
    return InputError(
        f"`reference` {source} is not a mechanism that Cantera loads "
        f"({format_cantera_error(error) or 'it is not YAML'}). {hint}"
    )


def _select_converter(path: Path) -> str | None:
    if _read_first_keyword(path).startswith(("ELEM", "SPEC")):
        return "ck2yaml"
    return _CONVERTERS.get(path.suffix.lower())


def _read_first_keyword(path: Path) -> str:
    """Return the first word outside CHEMKIN comments, in upper case. A YAML key is not one."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = re.sub(r"!.*", "", file.read(_HEADER_BYTES))
    keyword = re.match(r"\s*([A-Za-z]+)\s", text)
    return keyword[1].upper() if keyword else ""


def _convert_to_yaml(path: Path, converter: str, thermo_path: Path | None) -> str:
    from cantera import ck2yaml, cti2yaml, ctml2yaml  # slow to import

    text, log = path.read_text(encoding="utf-8-sig", errors="replace"), io.StringIO()
    if converter == "cti2yaml":
        validate_cti(text, path)
    with TemporaryDirectory() as directory, redirect_stdout(log), redirect_stderr(log):
        copy_path, yaml_path = Path(directory, path.name), Path(directory, "converted.yaml")
        try:
            if converter == "ck2yaml":
                copy_path.write_text(text, encoding="utf-8")  # without a byte-order mark
                ck2yaml.convert(
                    copy_path, thermo_path, out_name=yaml_path, quiet=True, permissive=True
                )
            elif converter == "cti2yaml":
                cti2yaml.convert(text=text, output_name=yaml_path)
            else:
                ctml2yaml.convert(path, yaml_path)
        except (Exception, SystemExit) as error:  # the converters raise any type on bad input
            reason = log.getvalue() if isinstance(error, SystemExit) else str(error)
            raise ValueError(reason.strip() or type(error).__name__) from None
        return yaml_path.read_text(encoding="utf-8")


def _find_thermo_file(path: Path) -> Path | None:
    """Return the thermo file that the CHEMKIN file `path` needs from its directory, if any."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if re.search(r"(?im)^\s*THER(M|MO)?\s+ALL\b", text):
        return None
    candidates = [
        sibling
        for sibling in sorted(path.parent.iterdir())
        if sibling.is_file() and os.access(sibling, os.R_OK)
        if _read_first_keyword(sibling).startswith("THER")
    ]
    candidates = [sibling for sibling in candidates if sibling.stem == path.stem] or candidates
    if len(candidates) == 1:
        return candidates[0]
    if re.search(r"(?im)^\s*THER(M|MO)?\b", text):
        return None
    raise InputError(
        f"`reference` {path} has no THERMO section, and its directory has {len(candidates)} files "
        f"that start with THERMO; expected one. Convert it first: ck2yaml --input {path.name} "
        f"--thermo {' or '.join(sibling.name for sibling in candidates) or 'FILE'}"
    )


def _load_file(path: Path) -> tuple[ct.Solution, list[str]]:
    try:
        return ct.Solution(str(path), transport_model=None), []
    except ct.CanteraError:
        if not path.is_file():
            raise
    # Text has no directory against which Cantera could resolve a relative import.
    absolute_paths = {source: source.absolute() for source in _list_source_paths(path, None)}
    text = path.read_text(encoding="utf-8-sig")
    return _load_text(redirect_imports(text, path.parent, absolute_paths))


def _load_text(text: str) -> tuple[ct.Solution, list[str]]:
    """Load YAML `text` without the reactions that Cantera rejects, and return their equations."""
    rejected: list[str] = []
    for _ in range(_MAX_RELOADS):
        try:
            return ct.Solution(yaml=text, transport_model=None), list(dict.fromkeys(rejected))
        except ct.CanteraError as error:
            last_error = error
        locations = re.findall(r"Error on lines? (\d+)(?: and (\d+))?", str(last_error))
        line_indices = {int(line) - 1 for pair in locations for line in pair if line}
        text, equations = _remove_reactions(text, line_indices)
        if not equations:
            break
        rejected += equations
    raise last_error


def _remove_reactions(text: str, line_indices: set[int]) -> tuple[str, list[str]]:
    """Remove each reaction that spans one of `line_indices`, and the entries with its equation.

    Works on YAML nodes, since PyYAML would load the species NO as False.
    """
    root = yaml.compose(text, yaml.CSafeLoader)
    if not isinstance(root, yaml.MappingNode):
        return text, []
    removed = []
    for _, section in root.value:
        if not isinstance(section, yaml.SequenceNode):
            continue
        equations = [_get_equation(entry) for entry in section.value]
        invalid = {
            equation
            for entry, equation in zip(section.value, equations, strict=True)
            if equation and not line_indices.isdisjoint(_get_line_range(entry))
        }
        section.value = [
            e for e, eq in zip(section.value, equations, strict=True) if eq not in invalid
        ]
        removed += sorted(invalid)
    return yaml.serialize(root, Dumper=yaml.CSafeDumper), removed


def _get_line_range(entry: yaml.Node) -> range:
    """A block mapping's end mark is on the first line of the next entry."""
    start, end = entry.start_mark.line, entry.end_mark.line
    return range(start, max(end, start + 1))


def _get_equation(entry: yaml.Node) -> str:
    fields = entry.value if isinstance(entry, yaml.MappingNode) else []
    return next((str(value.value) for key, value in fields if key.value == "equation"), "")


def _make_ideal_gas(gas: ct.Solution, source: Path | str) -> ct.Solution:
    """Rate constants are per concentration, so activity coefficients must not enter."""
    if gas.thermo_model not in _GAS_MODELS:
        raise InputError(
            f"`reference` {source} starts with the phase {gas.name!r}, whose model is "
            f"{gas.thermo_model!r}; expected a gas."
        )
    has_kinetics = gas.kinetics_model != "none"
    if gas.thermo_model == "ideal-gas" and has_kinetics:
        return gas
    reactions = gas.reactions() if has_kinetics else []
    reactions = [entry for entry in reactions if "plasma" not in entry.reaction_type]
    return ct.Solution(
        thermo="ideal-gas", kinetics="gas", species=gas.species(), reactions=reactions
    )
