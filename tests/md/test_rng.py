import numpy as np
from scipy import stats

from firedamp.backends.jit import entry
from firedamp.md.rng import derive_key, draw_chi_squared, draw_normal_pair


@entry
def draw_samples(out):
    for step in range(len(out)):
        key = derive_key(7, step)
        out[step, 0], out[step, 1] = draw_normal_pair(key, 0)
        out[step, 2], out[step, 3] = draw_chi_squared(key, 1, 2), draw_chi_squared(key, 2, 2696)


def test_variates_have_their_distributions_and_are_uncorrelated():
    samples = np.zeros((50_000, 4))
    draw_samples(samples)
    distributions = stats.norm(), stats.norm(), stats.chi2(2), stats.chi2(2696)
    for column, distribution in zip(samples.T, distributions, strict=True):
        assert stats.kstest(column, distribution.cdf).pvalue > 1e-3
    lagged_correlations = np.corrcoef(samples[:-1].T, samples[1:].T)
    assert abs(lagged_correlations - np.eye(8)).max() < 0.02
