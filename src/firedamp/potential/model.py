"""A trained model and its file format."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from firedamp.potential import DEFAULT_MODEL
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.deepmd import has_deepmd_suffix
from firedamp.utils.atomic_io import load_archive, report_corruption, save_archive
from firedamp.utils.errors import InputError

FORMAT_VERSION = 1
BUNDLED_MODEL_DIRECTORY = Path(__file__).parent / "models"
# The inner model of a bundled model is a file of the same name here, as it is fitted afterwards.
BUNDLED_INNER_DIRECTORY = BUNDLED_MODEL_DIRECTORY / "inner"
_INNER_KEY, _INNER_PREFIX = "inner", "inner_"  # of its card and its arrays in any other file


@dataclass(frozen=True, eq=False)
class Model:
    """A trained potential: a committee of one or more members with one architecture.

    The first member gives energies and forces, and the others only the model deviation. Get one
    from `load_model`, and pass it as the `model` of a `Calculator`.

    Attributes:
        card: The metadata: elements, architecture, level of theory and training record.
        members: Each member's arrays by name. `atom_energies` [element] holds the energies of the
            isolated atoms in eV. Evaluators cache these arrays, so do not modify them.
        inner: A small approximation of the first member, for multiple time steps; or None.
    """

    card: ModelCard
    members: tuple[Member, ...]
    inner: "Model | None" = None

    def __post_init__(self) -> None:
        if self.inner is None:
            return
        inner, architecture = self.inner.card, self.inner.card.architecture
        if (
            inner.elements != self.card.elements
            or architecture.cutoff > self.card.architecture.cutoff
            or architecture.descriptor.gated
        ):
            raise InputError(
                f"`inner` must have the elements {self.card.elements}, a cutoff of at most "
                f"{self.card.architecture.cutoff} Å and no gates, but is {self.inner!r}."
            )

    def __repr__(self) -> str:
        card = self.card
        return (
            f"<Model {card.architecture.preset} for {', '.join(card.elements)} at {card.level}: "
            f"committee of {len(self.members)}, fingerprint {self.fingerprint}>"
        )

    @cached_property
    def fingerprint(self) -> str:
        """16 hexadecimal digits of the SHA-256 hash of all members' arrays."""
        arrays = (member[name] for member in self.members for name in sorted(member))
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]

    def save(self, path: Path | str) -> None:
        """Write the model atomically to the file `path`, replacing any existing file."""
        header, arrays = self.card.model_dump(mode="json"), self._stack_members("")
        if self.inner:
            header[_INNER_KEY] = self.inner.card.model_dump(mode="json")
            arrays |= self.inner._stack_members(_INNER_PREFIX)
        save_archive(Path(path).expanduser(), "model", FORMAT_VERSION, header, arrays)

    def _stack_members(self, prefix: str) -> dict[str, np.ndarray]:
        return {prefix + key: np.stack([m[key] for m in self.members]) for key in self.members[0]}


type ModelSource = Model | Path | str | None


def load_model(source: ModelSource = None) -> Model:
    """Load a potential by name or from a file.

    Args:
        source: The name of a model that comes with firedamp, or the path of a firedamp model file
            or of a DeePMD-kit `se_e2_a` model (.dp or .yaml; also .pb, .pth or .savedmodel if `dp`
            is on PATH). A name takes precedence over a file of that name. None selects the default
            model, "chon", and a `Model` is returned unchanged.

    Returns:
        The model, with the shapes and values of all arrays validated.

    Raises:
        InputError: If the file is missing, damaged, or not a model that firedamp can run.
    """
    if isinstance(source, Model):
        return source
    path = _resolve_model_path(str(source or DEFAULT_MODEL))
    if has_deepmd_suffix(path) and not is_archive(path):
        from firedamp.potential.deepmd.importer import import_arrays  # slow to import

        return _build_validated_model(path, *import_arrays(path))
    header, arrays = load_archive(path, "model", FORMAT_VERSION)
    inner_header, inner = header.pop(_INNER_KEY, None), None
    with report_corruption(path, "model"):
        card = ModelCard.model_validate(header)
        if inner_header is not None:
            inner_card = ModelCard.model_validate(inner_header)
            inner = _build_validated_model(path, inner_card, arrays, _INNER_PREFIX)
    inner_path = BUNDLED_INNER_DIRECTORY / path.name
    if path.resolve().parent == BUNDLED_MODEL_DIRECTORY.resolve() and inner_path.is_file():
        inner = load_model(inner_path)
    return replace(_build_validated_model(path, card, arrays), inner=inner)


def _build_validated_model(
    path: Path, card: ModelCard, arrays: dict[str, np.ndarray], prefix: str = ""
) -> Model:
    """Build a model from those `arrays` [member, ...] of `path` whose names have `prefix`.

    The kernels check no bounds, so every shape is validated here.

    Raises:
        InputError: If an array is missing, has the wrong shape or type, or is not finite.
    """
    shapes = card.get_member_shapes()
    arrays = {name: arrays[prefix + name] for name in shapes if prefix + name in arrays}
    member_count = len(np.atleast_2d(arrays.get("atom_energies", 0)))
    with report_corruption(path, "model"):
        for name, shape in shapes.items():
            array = arrays.get(name, np.empty(0))
            if not member_count or array.shape != (member_count, *shape) or array.dtype.kind != "f":
                raise ValueError(
                    f"{name} is missing or has the wrong shape: {array.dtype} {array.shape}, "
                    f"expected float {(member_count, *shape)}"
                )
            if not np.isfinite(array).all():
                raise ValueError(f"{name} holds a value that is not finite")
    return Model(
        card, tuple({name: arrays[name][k] for name in shapes} for k in range(member_count))
    )


def is_archive(path: Path) -> bool:
    """Return whether `path` starts like a firedamp archive, which may have any suffix."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        prefix = file.read(64)
    return prefix.startswith(b"PK") and b"header.npy" in prefix


def list_bundled_models() -> dict[str, Path]:
    """Return the path of each model that comes with firedamp, by name."""
    return {path.stem: path for path in BUNDLED_MODEL_DIRECTORY.glob("*.npz")}


def _resolve_model_path(name: str) -> Path:
    bundled = list_bundled_models()
    path = bundled.get(name) or Path(name).expanduser()
    if not (path.exists() if has_deepmd_suffix(path) else path.is_file()):
        raise InputError(
            f"There is no model file {name}. The models that come with firedamp are: "
            f"{', '.join(sorted(bundled))}."
        )
    return path
