"""SOAP (Vyas et al., arXiv:2409.11321): Adam in the eigenbasis of each weight matrix's gradients.

The features of a potential are strongly correlated, which plain Adam cannot compensate for.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

_FIRST_MOMENT_DECAY, _SECOND_MOMENT_DECAY = 0.95, 0.99
_COVARIANCE_INTERVAL, _BASIS_INTERVAL = 4, 80  # steps between updates


class _Moments(NamedTuple):
    """The state for a stack of matrices. Other arrays have no covariances or bases."""

    mean: Any  # of the gradient, in the rotated basis
    mean_square: Any
    covariances: tuple[Any, ...] = ()  # of the rows and of the columns
    bases: tuple[Any, ...] = ()


def scale_by_soap() -> optax.GradientTransformation:
    """Return SOAP for a dict of arrays, where those of three dimensions are stacks of matrices."""

    def init(parameters: dict[str, Any]) -> tuple[Any, dict[str, _Moments]]:
        moments = {name: _initialize_moments(array) for name, array in parameters.items()}
        return jnp.zeros((), jnp.int32), moments

    def update(gradients: dict[str, Any], state: Any, _: Any = None) -> tuple[Any, Any]:
        step, moments = state[0] + 1, state[1]

        def update_covariances(moments: dict[str, _Moments]) -> dict[str, _Moments]:
            return {name: _update_covariances(moments[name], g) for name, g in gradients.items()}

        def update_bases(moments: dict[str, _Moments]) -> dict[str, _Moments]:
            return {name: _update_bases(m) for name, m in update_covariances(moments).items()}

        branch = jnp.where(_is_basis_step(step), 2, step % _COVARIANCE_INTERVAL == 0)
        branches = [lambda unchanged: unchanged, update_covariances, update_bases]
        moments = jax.lax.switch(branch, branches, moments)
        moments = {name: _accumulate_gradient(moments[name], g) for name, g in gradients.items()}
        return {name: _compute_direction(m, step) for name, m in moments.items()}, (step, moments)

    return optax.GradientTransformation(init, update)


def _is_basis_step(step: Any) -> Any:
    """The first bases come from few gradients, so they are also updated at steps 4, 8, 16…"""
    is_power_of_two = step & (step - 1) == 0
    is_early = (step >= _COVARIANCE_INTERVAL) & (step <= _BASIS_INTERVAL)
    return (is_early & is_power_of_two) | (step % _BASIS_INTERVAL == 0)


def _initialize_moments(parameter: Any) -> _Moments:
    sizes = parameter.shape[1:] if parameter.ndim == 3 else ()
    shapes = [(len(parameter), size, size) for size in sizes]
    return _Moments(
        jnp.zeros_like(parameter),
        jnp.zeros_like(parameter),
        tuple(jnp.zeros(shape) for shape in shapes),
        tuple(jnp.broadcast_to(jnp.eye(shape[1]), shape) for shape in shapes),
    )


def _rotate_matrices(matrices: Any, bases: tuple[Any, ...]) -> Any:
    return bases[0].mT @ matrices @ bases[1] if bases else matrices


def _update_average(average: Any, value: Any, decay: float) -> Any:
    return decay * average + (1 - decay) * value


def _update_covariances(moments: _Moments, gradient: Any) -> _Moments:
    products = (gradient @ gradient.mT, gradient.mT @ gradient) if moments.bases else ()
    covariances = tuple(
        _update_average(covariance, product, _SECOND_MOMENT_DECAY**2)
        for covariance, product in zip(moments.covariances, products, strict=True)
    )
    return moments._replace(covariances=covariances)


def _accumulate_gradient(moments: _Moments, gradient: Any) -> _Moments:
    gradient = _rotate_matrices(gradient, moments.bases)
    return moments._replace(
        mean=_update_average(moments.mean, gradient, _FIRST_MOMENT_DECAY),
        mean_square=_update_average(moments.mean_square, gradient**2, _SECOND_MOMENT_DECAY),
    )


def _compute_direction(moments: _Moments, step: Any) -> Any:
    mean = moments.mean / (1 - _FIRST_MOMENT_DECAY**step)
    rms = jnp.sqrt(moments.mean_square / (1 - _SECOND_MOMENT_DECAY**step))
    return _rotate_matrices(mean / (rms + 1e-8), tuple(basis.mT for basis in moments.bases))


def _update_bases(moments: _Moments) -> _Moments:
    if not moments.bases:
        return moments
    # The shift keeps denormal numbers, which are very slow, out of the decomposition. `lax.map`
    # takes one matrix at a time, since batched ones can block each other on XLA's threads.
    shifted = (stack + 1e-12 * jnp.eye(stack.shape[1]) for stack in moments.covariances)
    bases = tuple(jax.lax.map(jnp.linalg.eigh, stack)[1] for stack in shifted)
    overlaps = tuple(old.mT @ new for old, new in zip(moments.bases, bases, strict=True))
    return moments._replace(
        mean=_rotate_matrices(moments.mean, overlaps),
        mean_square=_rotate_matrices(moments.mean_square, tuple(o**2 for o in overlaps)),
        bases=bases,
    )
