"""Fits of public data, against glmmTMB's and, for ratings, those of R's ordinal package."""

import pytest

from benchmarks import hierarchical_cases as cases

# The log likelihood; the weights and then the effects; their errors; the SDs and correlations.
# R's log likelihoods of counts have a binomial constant, which is taken out.
PUBLISHED = {
    "cbpp": (
        -92.02628 - 185.4757,
        [-1.3985, -0.9923, -1.1287, -1.5803],
        [0.2325, 0.3066, 0.3266, 0.4274],
        [0.6423],
    ),
    "VerbAgg": (
        -4075.69986,
        [0.1991, 0.05743, 0.3207, -1.0588, -2.1054, -1.0555],
        [0.4065, 0.01684, 0.1919, 0.2573, 0.2595, 0.2108],
        [1.3397, 0.4953],
    ),
    "Hungarian": (
        -661.30853,
        [4.0198, 2.4346, 1.2317, 1.1275, 2.2048, 1.2139, 0.5134, 0.4521, 0.7772, 0.6017],
        [0.3601, 0.3784, 0.1986, 0.1936, 0.2512, 0.2157, 0.1969, 0.2011, 0.1623, 0.6719],
        [1.0341],
    ),
    "Corpus": (
        -8273.51699 - 154162.4943,
        [-1.4514, -0.9323, 0.6189, 0.4084],
        [0.2817, 0.1884, 0.1387, 0.1053],
        [2.2072, 1.3145, 0.3765, 0.8316],
    ),
    "English": (
        -6259.76659,
        [-0.1082, 8.2656, 7.1318, -0.4566, 0.5494],
        [0.1613, 0.6935, 0.5671, 0.1854, 0.1666],
        [0.9629, 4.6435, 0.0487, 0.1594],
    ),
    "English, uncorrelated": (
        -6259.88377,
        [-0.1103, 8.2688, 7.1425, -0.4530, 0.5469],
        [0.1613, 0.6942, 0.5664, 0.1853, 0.1667],
        [0.9631, 4.6511, 0.1589],
    ),
    "Persian": (
        -463.13075,
        [3.471, 1.897, 3.414, 6.934, -3.028],
        [1.087, 1.374, 0.794, 0.736, 0.637],
        [2.763, 3.202, -0.646, 2.267],
    ),
    "wine": (-81.56541, [3.0630, 1.8349], [0.5954, 0.5125], [1.1311]),
    "soup": (-2664.98427, [1.2671], [0.1155], [0.3802, 0.6344]),
    "Polish": (-20349.16879, [0.2775, 1.5365], [0.0707, 0.1888], [1.1239, 0.6542]),
}
THRESHOLDS = {
    # R measures these from a cold wine without contact, which here violates both constraints.
    "wine": [it - 3.0630 - 1.8349 for it in (-1.6237, 1.5134, 4.2285, 6.0888)],
    "Polish": [-2.9725, -1.5237, -0.3668, 0.5193, 1.5463, 2.7221],
}


def spreads(fit):
    return [
        value
        for it in fit.variation.values()
        for value in (it.intercept_sd, *it.sd.values(), *(pair.value for pair in it.correlations))
        if value is not None
    ]


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_fit_is_the_published_one(name, public_data):
    log_likelihood, estimates, errors, sds = PUBLISHED[name]
    fit = cases.CASES[name](public_data).fit()
    effects = sorted(fit.effects, key=lambda it: (it.covariate == "typicality", it.level == "+40%"))
    found = [*fit.weights.values(), *(it.change for it in effects)]
    spread = [*fit.standard_errors.values(), *(it.standard_error for it in effects)]
    assert fit.converged and not fit.warnings and fit.errors == "hierarchical"
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=1e-4)
    assert found[: len(estimates)] == pytest.approx(estimates, abs=1e-3)
    assert spread[: len(errors)] == pytest.approx(errors, rel=0.005)
    assert spreads(fit) == pytest.approx(sds, abs=1e-3)
    if name in THRESHOLDS:
        assert fit.thresholds == pytest.approx(THRESHOLDS[name], abs=1e-3)


def test_a_term_that_the_data_do_not_need_is_singular_and_changes_nothing(public_data):
    fit = cases.hungarian(public_data, intercept=["participant", "item"]).fit()
    assert fit.log_likelihood == pytest.approx(PUBLISHED["Hungarian"][0], abs=1e-4)
    assert fit.variation["item"].singular and fit.variation["item"].intercept_sd == 0
    assert any("no variation by item in the intercept" in note for note in fit.notes)


def test_the_default_penalty_keeps_a_rare_constraint_in_bounds(public_data):
    fit = cases.hungarian(public_data, independent=False).fit()
    assert (fit.structure.slope, fit.structure.intercept) == (["participant"], [])
    assert fit.weights["CiCB"] == pytest.approx(0.61, abs=0.01)
    assert fit.variation["participant"].sd["CiCB"] == 0


def test_the_posterior_is_that_of_stan(public_data):
    fit = cases.persian(public_data, correlated=False).fit(bayes=True, chains=2)
    means = [3.03, 2.72, 3.38, 6.97, -2.30, 2.59, 3.35, 2.35]
    sds = [0.98, 1.30, 0.79, 0.73, 0.63, 0.58, 0.80, 0.34]
    for it, mean, sd in zip(fit.posterior.parameters.values(), means, sds, strict=True):
        # The reference has about 1,000 effective draws of its own.
        assert it.mean == pytest.approx(mean, abs=4 * sd * (1 / it.ess_bulk + 1 / 1000) ** 0.5)
        assert it.sd == pytest.approx(sd, rel=0.1)
