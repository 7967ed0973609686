"""The loss, optimizer and learning-rate schedule of each preset."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from firedamp.training.soap_optimizer import scale_by_soap


class Residuals(NamedTuple):
    """Predictions minus labels for a batch. Every array is zero for padding."""

    energies: Any  # [frame] eV
    forces: Any  # [atom, 3] eV/Å
    frame_sizes: Any  # [frame] atom counts
    atom_weights: Any  # [atom] the reciprocal of its frame's atom count


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class PaperPreset:
    """Equation 2 of Zeng et al. 2020, and Adam with a staircase decay of the learning rate."""

    steps: int
    batches_per_epoch: float
    learning_rate: float = 5e-4
    energy_weight: float = 1.0  # a factor on `ENERGY_WEIGHT`

    ENERGY_WEIGHT = 0.2  # per eV²
    INITIAL_FORCE_WEIGHT, FINAL_FORCE_WEIGHT = 1000.0, 1.0  # Å² per eV²
    DECAY_INTERVAL = 20_000  # steps
    TOTAL_DECAY = 1e-4  # the paper gives none; this lets the force weight reach its final value

    @staticmethod
    def get_default_steps(batches_per_epoch: float) -> int:
        """Return the paper's number of steps, for any size of data set."""
        return 400_000

    def compute_decay(self, step: Any) -> Any:
        """Return the factor on the learning rate, from 1 down to `TOTAL_DECAY`."""
        interval = jnp.clip(self.steps // 20, 1, self.DECAY_INTERVAL)  # short runs must decay too
        return self.TOTAL_DECAY ** (step // interval / jnp.maximum((self.steps - 1) // interval, 1))

    def compute_loss(self, residuals: Residuals, step: Any) -> Any:
        """Return the weighted sum of the mean squared errors."""
        span = self.INITIAL_FORCE_WEIGHT - self.FINAL_FORCE_WEIGHT
        force_weight = self.FINAL_FORCE_WEIGHT + span * self.compute_decay(step)
        energy_loss = (residuals.energies**2 / residuals.frame_sizes.clip(1)).sum()
        force_loss = ((residuals.forces**2).mean(axis=1) * residuals.atom_weights).sum()
        frame_count = (residuals.frame_sizes > 0).sum()
        energy_weight = self.ENERGY_WEIGHT * self.energy_weight
        return (energy_weight * energy_loss + force_weight * force_loss) / frame_count

    def build_optimizer(self) -> optax.GradientTransformation:
        """Return Adam with this schedule."""
        return optax.adam(lambda step: self.learning_rate * self.compute_decay(step))


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class CompactPreset:
    """A loss that is linear in the errors, so that a few hard collisions cannot dominate it."""

    steps: int
    batches_per_epoch: float
    learning_rate: float = 6e-3
    energy_weight: float = 1.0  # a factor on `ENERGY_WEIGHT`

    ENERGY_WEIGHT = 0.4  # per Å
    QUADRATIC_RANGE = 0.03  # eV or eV/Å; the loss is quadratic in smaller errors
    MAX_WEIGHT_DECAY, WEIGHT_DECAY_PER_EPOCH = 0.02, 3.0  # in units of the learning rate
    WARM_UP_FRACTION = 0.03  # of the steps

    @staticmethod
    def get_default_steps(batches_per_epoch: float) -> int:
        """Return the steps of 150 epochs, within 2,000 to 400,000."""
        return round(min(max(150 * batches_per_epoch, 2_000), 400_000))

    def compute_loss(self, residuals: Residuals, step: Any) -> Any:
        """Return the mean norm of the force errors plus the weighted mean energy error."""

        def compute_mean_norm(squares: Any, mask: Any) -> Any:
            return (jnp.sqrt(squares + self.QUADRATIC_RANGE**2) * mask).sum() / mask.sum()

        force_loss = compute_mean_norm(
            (residuals.forces**2).sum(axis=1), residuals.atom_weights > 0
        )
        energy_loss = compute_mean_norm(residuals.energies**2, residuals.frame_sizes > 0)
        return force_loss + self.ENERGY_WEIGHT * self.energy_weight * energy_loss

    def build_optimizer(self) -> optax.GradientTransformation:
        """Return SOAP with gradient clipping, weight decay, a warm-up and a linear decay."""

        def compute_learning_rate(step: Any) -> Any:
            fraction = (step + 1) / self.steps
            warm_up = jnp.minimum(fraction / self.WARM_UP_FRACTION, 1)
            return self.learning_rate * warm_up * (1.003 - fraction)

        # A larger data set needs less regularization.
        weight_decay = jnp.minimum(
            self.MAX_WEIGHT_DECAY, self.WEIGHT_DECAY_PER_EPOCH / self.batches_per_epoch
        )
        return optax.chain(
            optax.clip_by_global_norm(1.0),
            scale_by_soap(),
            optax.add_decayed_weights(
                weight_decay, lambda names: {n: "weights" in n for n in names}
            ),
            optax.scale_by_learning_rate(compute_learning_rate),
        )


type TrainingPreset = PaperPreset | CompactPreset
TRAINING_PRESETS: dict[str, type[TrainingPreset]] = {
    "compact": CompactPreset,
    "deeppot-se": PaperPreset,
}
