"""The rate constants of a set of runs, compared with those of a reference mechanism."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.deviation_marks import DeviationMarks
from firedamp.analysis.events import Reaction
from firedamp.analysis.exposure import Exposure, TemperatureWindow
from firedamp.analysis.statistics import ArrheniusFit, estimate_rate_constant, fit_arrhenius
from firedamp.analysis.thermal_exposure import ThermalExposure
from firedamp.chemistry.species import Species
from firedamp.utils.formatting import format_count

type Row = dict[str, Any]
# From a step and a temperature in K to the fraction of real collisions on the simulated surface.
type SurfaceFraction = Callable[[Reaction, float], float | None]

MINOR_SURFACE = (
    "under a fifth of real collisions run on the electronic surface that MD follows; "
    "mechanism.yaml corrects its count for that"
)
SPIN_CROSSING = "MD takes it through a crossing of spin states that real collisions seldom make"

MAX_FRAME_INTERVAL_FS = 50.0  # docs/analysis.md has the measurement
_MAX_ORDER = 6  # an event of more molecules merges unrelated steps, and has no rate law
_MIN_FIT_EVENTS = 10
# Spin pairing alone leaves two radicals 1/4. With orbital degeneracy too, it is 1/7 or less.
_MIN_SURFACE_FRACTION = 0.2
_MIN_COUNT = 0.5  # a smaller fractional count is no event
_MIN_SELECTED_COUNT = 3  # one or two events in a small remainder of the exposure overstate k
_PRIOR_WIDTH = 50.0  # kcal/mol; the standard deviation of Ea about zero, if events are too few
_BAR_PER_KELVIN = 83.14462618  # of an ideal gas at one mol/cm³


class RateParameters(NamedTuple):
    """k = A exp(−Ea / RT) of one step of a mechanism, with a note on its source."""

    A: float  # cm, mol, s
    Ea: float  # kcal/mol
    note: str


class ReferenceRates(Protocol):
    """The source of the published rate constants to which the measured ones are compared."""

    def compute_rate_constants(
        self, reactions: list[Reaction], exposure: Exposure
    ) -> dict[Reaction, np.ndarray]:
        """Return k [slice], in cm, mol and s, of those `reactions` that have a published rate."""

    def is_extrapolated(self, reaction: Reaction, temperature: float) -> bool:
        """Return whether `temperature` (K) is outside the valid range for `reaction`."""


def find_rate_blockers(history: History) -> list[str]:
    """Return the reasons why `history` gives no rate constants; none if it gives them."""
    if len(history.time_indices) < 2:
        return ["it has only one frame"]
    reasons = []
    if not history.has_time:
        reasons.append(
            "the time between its frames is unknown: give `timestep` if the file numbers its "
            "MD steps, or else `frame_time`"
        )
    elif history.spacing_fs > MAX_FRAME_INTERVAL_FS * 1.001:
        reasons.append(
            f"its frames are {history.spacing_fs:.4g} fs apart, so several elementary steps can "
            f"merge into one, and the reactions listed are net changes: save a frame every "
            f"{MAX_FRAME_INTERVAL_FS:g} fs or less, best every 10 fs"
        )
    if np.isnan(history.volume).any():
        reasons.append("its volume is unknown: give `cell`")
    return reasons


class Rates:
    """The rate constants of `reactions` from the counts and exposures in `exposure`.

    Args:
        exposure: The counts and exposures.
        reactions: The reactions, in the order of the rows.
        comparison: The source of `k_reference`.
        marks: The model deviation of the same runs.

    Attributes:
        has_temperature: Whether the temperature of every run is known.
        rows: For each reaction, a row of rates.csv for each window, blank ones included.
        by_window: The rows that have a rate constant, of the reactions that have any.
        fits: Arrhenius fits, if there are several windows.
        distorted_reactions: Those whose rate the boost of hyperdynamics distorts.
    """

    def __init__(
        self,
        exposure: Exposure,
        reactions: list[Reaction],
        comparison: ReferenceRates,
        marks: DeviationMarks,
    ) -> None:
        self.exposure, self._comparison, self._marks = exposure, comparison, marks
        self.distorted_reactions: set[Reaction] = set()
        reactions = [r for r in reactions if len(r.reactants) <= _MAX_ORDER]
        self.has_temperature = bool(np.isfinite(self.exposure.temperature).all())
        self._reference_constants = (
            comparison.compute_rate_constants(reactions, self.exposure)
            if self.has_temperature
            else {}
        )
        self.rows = {reaction: self._build_rows(reaction) for reaction in reactions}
        self.by_window = {
            reaction: rated
            for reaction, rows in self.rows.items()
            if (rated := [row for row in rows if "k" in row])
        }
        self.fits = {
            reaction: self._fit_arrhenius(reaction)
            for reaction in self.by_window
            if self.is_arrhenius
            and self.exposure.get_event_counts(reaction).sum() >= _MIN_FIT_EVENTS
        }

    @property
    def apparent(self) -> "Rates":
        """The rate constants of all events and all molecules, hot ones included."""
        return self

    @property
    def is_arrhenius(self) -> bool:
        """Whether there are several temperature windows."""
        return len(self.exposure.windows) > 1

    def compute_conditions(self) -> list[Row]:
        """Each window's `temperature_K` and ideal-gas `pressure_bar`, as Cantera takes it."""
        exposure, rows = self.exposure, []
        names = dict.fromkeys(name for run in exposure.runs for name in run.populations.names)
        total = sum(exposure.compute_concentration(name) for name in names)
        for window in exposure.windows if self.has_temperature else ():
            pressures = (_BAR_PER_KELVIN * total * exposure.temperature)[window.slices]
            pressure = np.average(pressures, weights=exposure.seconds[window.slices])
            rows.append({"temperature_K": window.temperature, "pressure_bar": float(pressure)})
        return rows

    def has_high_deviation(self, reaction: Reaction) -> bool:
        """Whether the rate constant of `reaction` rests on high model deviation."""
        return self._marks.has_high_deviation([reaction])

    def summarize_reaction(self, reaction: Reaction) -> Row:
        """Return the rate columns of reactions.csv: one rate constant, or an Arrhenius fit."""
        if not (rows := self.rows.get(reaction)):
            return {"k_blank_reason": f"it has more than {_MAX_ORDER} reactants"}
        totals = {
            "thermal_count": _round_count(sum(row["count"] for row in rows)),
            "high_deviation": rows[0]["high_deviation"],
        }
        if not self.is_arrhenius:
            return rows[0] | totals
        if fit := self.fits.get(reaction):
            return fit._asdict() | self._fit_reference(reaction) | totals
        if reaction in self.by_window:
            reason = "too few thermal events over the temperatures for a fit; see rates.csv"
        else:
            reason = max(rows, key=lambda row: row["count"])["k_blank_reason"]
        return totals | {"k_blank_reason": reason}

    def fit_step(self, reaction: Reaction) -> RateParameters:
        """Return the Arrhenius parameters of `reaction`; Ea is 0 for a single temperature."""
        count = self.exposure.get_event_counts(reaction).sum()
        note = format_count(round(count), "event")
        if fit := self.fits.get(reaction):
            return RateParameters(
                fit.A, fit.Ea, f"{note}; Ea from {fit.Ea_low:.1f} to {fit.Ea_high:.1f}"
            )
        if self.is_arrhenius and (fit := self._fit_arrhenius(reaction, _PRIOR_WIDTH)):
            return RateParameters(fit.A, fit.Ea, f"{note}; too few to fix Ea, which is held near 0")
        k, low, high = estimate_rate_constant(
            count, self.exposure.get_reaction_exposure(reaction).sum()
        )
        return RateParameters(k, 0.0, f"{note}; k from {low:.2e} to {high:.2e}")

    def _fit_arrhenius(
        self, reaction: Reaction, prior_width: float = np.inf
    ) -> ArrheniusFit | None:
        exposure = self.exposure
        counts = exposure.get_event_counts(reaction)
        exposures = exposure.get_reaction_exposure(reaction)
        return fit_arrhenius(counts, exposures, exposure.temperature, prior_width)

    def _fit_reference(self, reaction: Reaction) -> Row:
        """Apply the same fit to the counts that the reference predicts, for any form of rate."""
        reference_constants = self._reference_constants.get(reaction)
        exposures = self.exposure.get_reaction_exposure(reaction)
        if reference_constants is None or not np.isfinite(reference_constants).all():
            return {}
        fit = fit_arrhenius(reference_constants * exposures, exposures, self.exposure.temperature)
        if not fit:
            return {}
        extrapolated = any(row["extrapolated"] for row in self.by_window[reaction])
        return {"A_reference": fit.A, "Ea_reference": fit.Ea, "extrapolated": extrapolated}

    def _build_rows(self, reaction: Reaction) -> list[Row]:
        exposures = self.apparent.exposure.get_reactant_exposure(reaction.reactants)
        is_marked = self.has_high_deviation(reaction) if self._marks.is_checked else None
        return [
            self._build_row(reaction, window, window_index) | {"high_deviation": is_marked}
            for window_index, window in enumerate(self.exposure.windows)
            if exposures[window.slices].any()
        ]

    def _build_row(self, reaction: Reaction, window: TemperatureWindow, window_index: int) -> Row:
        count = _round_count(self.exposure.get_event_counts(reaction)[window.slices].sum())
        exposures = self.exposure.get_reaction_exposure(reaction)[window.slices]
        row = {"equation": str(reaction), "count": count, "exposure": float(exposures.sum())}
        row["k_units"] = get_rate_units(len(reaction.reactants))
        if exposures.any():
            k, low, high = map(float, estimate_rate_constant(count, exposures.sum()))
            row |= {"k": k, "k_low": low, "k_high": high}
        if reason := self._get_blank_reason(reaction, window_index):
            row = _blank_rate(row, reason)
        if self.has_temperature:
            row["temperature_K"], row["lowest_K"], row["highest_K"] = window[1:]
        reference_constants = self._reference_constants.get(
            reaction, self.exposure.seconds * np.nan
        )[window.slices]
        # Far beyond their range, the reference's polynomials overflow.
        if np.isfinite(reference_constants).all():
            if not exposures.any():
                exposures = self.apparent.exposure.get_reactant_exposure(reaction.reactants)[
                    window.slices
                ]
            row["k_reference"] = float(np.average(reference_constants, weights=exposures))
            row["extrapolated"] = self._comparison.is_extrapolated(reaction, window.highest)
        return row

    def _get_blank_reason(self, reaction: Reaction, window_index: int) -> str | None:
        return None


class ThermalRates(Rates):
    """The rate constants of thermalised reactants, including well-skipping steps.

    Args:
        histories: The pooled runs.
        reactions: The observed reactions. The steps that prompt decays make up are added.
        comparison: The source of `k_reference`.
        species: All species of the runs, by name.
        enthalpies: Their enthalpies of formation, in kcal/mol.
        compute_surface_fraction: Gives `surface_fraction`, if the runs follow the lowest surface.
    """

    exposure: ThermalExposure

    def __init__(
        self,
        histories: Sequence[History],
        reactions: list[Reaction],
        comparison: ReferenceRates,
        species: Mapping[str, Species],
        enthalpies: Mapping[str, float],
        compute_surface_fraction: SurfaceFraction | None = None,
    ) -> None:
        self._compute_surface_fraction = compute_surface_fraction
        apparent = Exposure(histories)
        marks = DeviationMarks(histories, [run.populations for run in apparent.runs])
        self._apparent_rates = Rates(apparent, reactions, comparison, marks)
        exposure = ThermalExposure(apparent, histories, species, enthalpies)
        self._apparent_rates.distorted_reactions = exposure.distorted_reactions
        totals = {step: exposure.get_event_counts(step).sum() for step in exposure.steps}
        steps = {*reactions, *(step for step, total in totals.items() if total >= _MIN_COUNT)}
        ranked = sorted(steps, key=lambda step: (-round(totals.get(step, 0), 6), step))
        super().__init__(exposure, ranked, comparison, marks)
        self.distorted_reactions = exposure.distorted_reactions

    @property
    def apparent(self) -> Rates:
        return self._apparent_rates

    def has_high_deviation(self, reaction: Reaction) -> bool:
        return self._marks.has_high_deviation(self.exposure.routes.get(reaction) or [reaction])

    def _build_row(self, reaction: Reaction, window: TemperatureWindow, window_index: int) -> Row:
        row = super()._build_row(reaction, window, window_index)
        if self._compute_surface_fraction and self.has_temperature:
            fraction = self._compute_surface_fraction(reaction, window.temperature)
            row["surface_fraction"] = fraction
            if fraction is not None and fraction < _MIN_SURFACE_FRACTION and "k" in row:
                reason = MINOR_SURFACE if fraction else SPIN_CROSSING
                return _blank_rate(row, reason) | {"k_on_surface": row["k"]}
        return row

    def _get_blank_reason(self, reaction: Reaction, window_index: int) -> str | None:
        exposure, slices = self.exposure, self.exposure.windows[window_index].slices
        if reason := exposure.rejections.get((reaction, window_index)):
            return reason
        relaxed, total = (
            one.get_reactant_exposure(reaction.reactants)[slices].sum()
            for one in (exposure, self.apparent.exposure)
        )
        if not relaxed:
            return "no molecule of a reactant was present after it had relaxed"
        counts = exposure.get_event_counts(reaction)
        if (count := counts[slices].sum()) >= _MIN_COUNT:
            if count < _MIN_SELECTED_COUNT and relaxed < total / 2:
                return "its reactants were mostly hot, and too few events are of relaxed ones"
            return None
        if (
            counts.sum() >= _MIN_COUNT
            and not self.apparent.exposure.get_event_counts(reaction)[slices].any()
        ):
            return None  # a window without events, of a step that others have
        if (reaction, window_index) in exposure.thermal_reactions:
            return "its hot products decayed before they had relaxed"
        return "its reactants had not relaxed in any event"


def _blank_rate(row: Row, reason: str) -> Row:
    """Return `row` without its rate constant. `k_high` remains an upper bound."""
    kept = {name: value for name, value in row.items() if name not in ("k", "k_low")}
    return kept | {"k_blank_reason": reason}


def _round_count(count: float) -> float:
    """Round `count` to three decimals, and return an `int` if it is integral."""
    rounded = round(float(count), 3)
    return int(rounded) if rounded.is_integer() else rounded


def get_rate_units(order: int) -> str:
    """Return the units of a rate constant with `order` reactants."""
    return {1: "1/s", 2: "cm3/mol/s"}.get(order, f"cm{3 * order - 3}/mol{order - 1}/s")
