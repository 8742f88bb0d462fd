"""Against dense matrices, numerical derivatives and sampling from the prior."""

import numpy as np
import pandas as pd
import pytest
import wugd
from scipy.optimize import approx_fprime
from scipy.special import expit, log_softmax, logsumexp, softmax
from scipy.stats import norm, wishart
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.tools.numdiff import approx_hess3
from wugd.statistics.mcmc import diagnostics

from benchmarks.hierarchical_cases import case, simulated

FORMS, NAMES = ["a", "b", "c"], ["A", "B", "C"]


def experiment(seed, trials, people, items):
    """Three candidates, with three crossed groupings of uneven sizes, and a covariate."""
    random = np.random.default_rng(seed)
    sizes = {"participant": people, "item": items, "block": 4}
    d = pd.DataFrame({name: random.integers(size, size=trials) for name, size in sizes.items()})
    d["age"] = random.normal(size=trials).round(2)
    marks = random.integers(3, size=(items, 3, 3))[d["item"]]
    weights = [0.8, 0.4, 0] + random.normal(size=(people, 3))[d.participant] * [0.8, 0.6, 0]
    weights[:, 2] += random.normal(size=4)[d.block]
    harmonies = -np.einsum("tck,tk->tc", marks, weights) + random.normal(size=(items, 3))[d["item"]]
    chosen = (harmonies + random.gumbel(size=harmonies.shape)).argmax(axis=1)
    by_form = {form: dict(zip(NAMES, marks[:, c].T, strict=True)) for c, form in enumerate(FORMS)}
    return case(d, by_form, d.assign(choice=np.take(FORMS, chosen))), marks, chosen


def by_level(levels, columns):
    """Trials × candidates × (levels × columns)."""
    indicators = np.eye(levels.max() + 1)[levels]
    return np.einsum("tl,tck->tclk", indicators, columns).reshape(*columns.shape[:2], -1)


def laplace(fixed, a, chosen):
    """The log likelihood, the mode and its covariance."""
    u, rows = np.zeros(a.shape[2]), np.arange(len(chosen))
    for _ in range(30):
        p = softmax(fixed + a @ u, axis=1)
        centred = a - np.einsum("tc,tcm->tm", p, a)[:, None]
        weighed = (centred * np.sqrt(p)[:, :, None]).reshape(-1, len(u))
        curvature = np.eye(len(u)) + weighed.T @ weighed
        step = np.linalg.solve(curvature, centred[rows, chosen].sum(axis=0) - u)
        if abs(step).max() < 1e-11:
            break
        u += step / max(1, abs(step).max())
    value = np.log(p[rows, chosen]).sum() - u @ u / 2 - np.linalg.slogdet(curvature)[1] / 2
    return value, u, np.linalg.inv(curvature)


@pytest.mark.parametrize(("seed", "people", "items"), [(1, 21, 9), (2, 10, 19)])
def test_three_crossed_groupings_of_three_candidates(seed, people, items):
    data, marks, chosen = experiment(seed, 400, people, items)
    d = data.frame
    fit = data.fit(
        slope=["participant=A,B", "block=C"],
        correlated="participant",
        intercept="item",
        covariate="B=age",
    )

    def parts(x):
        fixed = -marks @ x[:3] - marks[:, :, 1] * x[3] * (d.age - d.age.mean()).to_numpy()[:, None]
        root = np.array([[x[4], 0], [x[5] * x[6], x[5] * (1 - x[6] ** 2) ** 0.5]])
        kinds = np.broadcast_to(np.eye(3) * x[8] / 2**0.5, marks.shape)
        columns = (-marks[:, :, :2] @ root, -marks[:, :, 2:] * x[7], kinds)
        groups = (d.participant, d.block, d["item"])
        return laplace(
            fixed, np.dstack(list(map(by_level, map(np.array, groups), columns))), chosen
        )

    own, (effect,) = fit.variation["participant"], fit.effects
    x = [*fit.weights.values(), effect.change, *own.sd.values(), own.correlations[0].value]
    x = np.array([*x, fit.variation["block"].sd["C"], fit.variation["item"].intercept_sd])
    value, mode, covariance = parts(x)
    assert fit.log_likelihood == pytest.approx(value, abs=1e-7)
    assert abs(approx_fprime(x, lambda x: parts(x)[0], 1e-6)).max() < 5e-3
    errors = np.linalg.inv(-approx_hess3(x, lambda x: parts(x)[0], 1e-3)).diagonal() ** 0.5
    assert [*fit.standard_errors.values(), effect.standard_error] == pytest.approx(
        errors[:4], rel=2e-3
    )
    assert fit.aic == pytest.approx(2 * 9 - 2 * value)

    speaker, word = fit.deviations["participant"]["3"], fit.deviations["item"]["2"]
    assert speaker.weights["A"] == pytest.approx(x[0] + x[4] * mode[6], abs=1e-5)
    assert speaker.standard_errors["A"] == pytest.approx(x[4] * covariance[6, 6] ** 0.5, rel=1e-4)
    first = 2 * people + 4 + 2 * 3
    assert [word.intercepts[it] for it in FORMS] == pytest.approx(
        mode[first : first + 3] * x[8] / 2**0.5, abs=1e-5
    )


def test_a_sparse_crossing_with_tableaux_of_several_sizes():
    random = np.random.default_rng(3)
    people, items = np.repeat(np.arange(90), 6), random.integers(120, size=540)
    marks, sizes = random.integers(3, size=(120, 4, 2)), random.integers(1, 5, size=120)
    absent = np.where(np.arange(4) < sizes[:, None], 0, -1e4)[items]
    weights = 0.7 + random.normal(size=(90, 2))[people] * 0.8
    weights[:, 0] += random.normal(size=120)[items]
    harmonies = absent - np.einsum("tck,tk->tc", marks[items], weights)
    chosen = (harmonies + random.gumbel(size=harmonies.shape)).argmax(axis=1)
    rows = [(f"w{i}", f"o{c}", 1, *marks[i, c]) for i in range(120) for c in range(sizes[i])]
    tableaux = pd.DataFrame(rows, columns=["input", "output", "frequency", "A", "B"])
    trials = {
        "participant": people,
        "input": [f"w{i}" for i in items],
        "choice": [f"o{c}" for c in chosen],
    }
    fit = wugd.fit(
        tableaux, choices=pd.DataFrame(trials), slope=["participant", "item=A"], allow_negative=True
    )

    def value(x):
        columns = (
            by_level(people, -marks[items] * x[2:4]),
            by_level(items, -marks[items][:, :, :1] * x[4]),
        )
        return laplace(absent - marks[items] @ x[:2], np.dstack(columns), chosen)[0]

    x = np.array(
        [
            *fit.weights.values(),
            *fit.variation["participant"].sd.values(),
            fit.variation["item"].sd["A"],
        ]
    )
    assert fit.log_likelihood == pytest.approx(value(x), abs=1e-7)
    assert abs(approx_fprime(x, value, 1e-6)).max() < 5e-3


def test_without_variation_the_fit_is_the_plain_one():
    data = simulated(0, 12, 16)
    plain, held = data.fit(independent=True), data.fit(sd_sigma=1e-6)
    assert (plain.errors, held.errors) == ("independent", "hierarchical")
    assert held.weights == pytest.approx(plain.weights, abs=1e-4)
    assert held.standard_errors == pytest.approx(plain.standard_errors, rel=1e-3)
    assert held.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-6)


def test_a_weight_at_its_bound_gives_the_fit_without_it_and_keeps_its_deviations():
    data = next(it for it in map(simulated, range(20)) if it.fit().weights["Null"] < -0.1)
    bounded, without = (
        data.fit(allow_negative=False),
        data.fit(
            fixed={"Null": 0}, slope="participant=Faith,Real,Null", intercept="item", sd_sigma=2
        ),
    )
    assert bounded.weights["Null"] == 0 and bounded.p_values["Null"] == 1
    assert bounded.weights == pytest.approx(without.weights, abs=1e-3)
    assert bounded.objective == pytest.approx(without.objective, abs=1e-6)
    assert bounded.variation["participant"].share_negative["Null"] == 0.5


def test_temperature_only_rescales_the_weights():
    data = simulated(1, 15, 20)
    usual, hot = data.fit(), data.fit(temperature=4)
    assert hot.log_likelihood == pytest.approx(usual.log_likelihood, abs=1e-5)
    assert hot.weights["Real"] == pytest.approx(4 * usual.weights["Real"], abs=1e-3)
    sds = (it.variation["participant"].sd["Faith"] for it in (hot, usual))
    assert next(sds) == pytest.approx(4 * next(sds), rel=1e-3)
    typical = (wugd.predict(it.model, "t1").predictions[0].probabilities for it in (hot, usual))
    assert next(typical) == pytest.approx(next(typical), abs=1e-4)


def test_ratings_without_groupings_are_a_proportional_odds_model():
    random = np.random.default_rng(4)
    d = pd.DataFrame(random.integers(3, size=(300, 2)), columns=["A", "B"])
    steps = np.digitize(random.logistic(size=300) - d @ [1, 0.3], [-3, -1.5, 0])
    fit = case(d, {"form": d}, {"rating": np.take([1, 2, 4, 5], steps)}, rating="rating").fit()
    theirs = OrderedModel(steps, -d, distr="logit").fit(method="newton", disp=False)
    assert fit.log_likelihood == pytest.approx(theirs.llf, abs=1e-6)
    assert fit.weights == pytest.approx(dict(theirs.params[:2]), abs=1e-4)
    assert fit.standard_errors == pytest.approx(dict(theirs.bse[:2]), rel=2e-3)
    assert fit.scale == [1, 2, 4, 5] and any("neighbours: 3." in it for it in fit.notes)
    expected = theirs.predict(-d).to_numpy() @ fit.scale
    assert sum(it.predicted * it.count for it in fit.ratings) == pytest.approx(
        expected.sum(), rel=1e-4
    )


def test_the_default_tests_and_intervals_hold_where_the_plain_ones_fail():
    hits = np.zeros((2, 2))
    for data in map(simulated, range(100)):
        for row, fit in zip(hits, (data.fit(), data.fit(independent=True)), strict=True):
            row += [
                it.low < true < it.high
                for it, true in zip([*fit.intervals.values()][1:], (1, 0), strict=True)
            ]
    assert (hits[0] >= 88).all() and (hits[1] < 86).all()


def assert_posterior(fit, draws, log_weights):
    """Against draws from the prior, with their log likelihoods."""
    shares = softmax(log_weights)
    for it, values in zip(fit.posterior.parameters.values(), draws, strict=True):
        mean = shares @ values
        sd = (shares @ (values - mean) ** 2) ** 0.5
        assert it.mean == pytest.approx(
            mean, abs=4 * sd * (1 / it.ess_bulk + shares @ shares) ** 0.5
        )
        assert it.sd == pytest.approx(sd, rel=0.06)


def test_the_posterior_of_bounded_weights_and_correlated_slopes():
    data, marks, chosen = experiment(5, 8, 2, 6)
    fit = data.fit(
        slope="participant",
        correlated="participant",
        bayes=True,
        allow_negative=False,
        sigma=1,
        sd_sigma=0.7,
        draws=3000,
    )
    random, count = np.random.default_rng(0), 150_000
    weights, sds = abs(random.normal(size=(count, 3))), abs(random.normal(size=(count, 3))) * 0.7
    ranges = np.ptp(marks, axis=1)
    sds /= ((ranges**2).sum(axis=0) / (ranges > 0).sum(axis=0)) ** 0.5
    # The correlations of a Wishart matrix with 2η + d − 1 degrees of freedom are LKJ(η).
    roots = np.linalg.cholesky(wishart.rvs(6, np.eye(3), count, random))
    roots /= np.linalg.norm(roots, axis=2, keepdims=True)
    own = weights[:, None] + sds[:, None] * (
        random.normal(size=(count, 2, 3)) @ roots.transpose(0, 2, 1)
    )
    harmonies = -np.einsum("tck,stk->stc", marks, own[:, data.frame.participant])
    logs = log_softmax(harmonies, axis=2)[:, range(8), chosen].sum(axis=1)
    correlations = [(roots[:, a] * roots[:, b]).sum(axis=1) for a, b in ((0, 1), (0, 2), (1, 2))]
    assert_posterior(fit, [*weights.T, *sds.T, *correlations], logs)


def test_the_posterior_and_loo_of_ratings():
    d = pd.DataFrame(
        {"A": [0, 1, 2] * 6, "rating": [3, 2, 1, 3, 3, 2, 2, 1, 1, 3, 2, 2, 1, 3, 1, 2, 2, 3]}
    )
    fit = case(d, {"form": {"A": d.A}}, d[["rating"]], rating="rating").fit(
        bayes=True, sigma=2, draws=3000
    )
    grids = np.meshgrid(np.linspace(-3, 5, 45), np.linspace(-8, 3, 45), np.linspace(0.05, 7, 45))
    weight, first, gap = (it.ravel() for it in grids)
    below = [
        0 * weight,
        *(expit(it[:, None] + np.outer(weight, d.A)) for it in (first, first + gap)),
    ]
    cumulative = np.stack([0 * below[1], below[1], below[2], 1 + 0 * below[1]])
    logs = np.log(np.diff(cumulative, axis=0)[d.rating - 1, :, range(18)])
    posterior = (
        logs.sum(axis=0)
        + norm.logpdf(weight, 0, 2)
        + norm.logpdf(first, 0, 10)
        + norm.logpdf(gap, 0, 5)
    )
    assert_posterior(fit, [weight, first, first + gap], posterior)
    exact = logsumexp(posterior) - logsumexp(posterior - logs, axis=1)
    assert fit.loo.elpd == pytest.approx(exact.sum(), abs=0.15)
    assert fit.loo.standard_error == pytest.approx(exact.std(ddof=1) * 18**0.5, rel=0.05)


def test_loo_with_deviations_is_what_refitting_gives():
    data = simulated(2, 6, 8, slope="participant=Faith", bayes=True)
    d, random, count = data.frame, np.random.default_rng(0), 60_000
    fit = data.fit(fixed={"Real": 1, "Null": 0}, sigma=1, sd_sigma=1, draws=2000)
    faith, sd = random.normal(size=count), abs(random.normal(size=count))
    points, shares = np.polynomial.hermite_e.hermegauss(15)
    own = faith[:, None] + sd[:, None] * points
    logs = {(real, y): np.log(expit((real - own) * (2 * y - 1))) for real in (0, 1) for y in (0, 1)}
    people = {
        who: sum(map(logs.get, zip(it.Real, it.y, strict=True)))
        for who, it in d.groupby("participant")
    }
    marginal = {who: np.log(np.exp(it) @ shares) for who, it in people.items()}
    whole, exact = sum(marginal.values()), 0
    for (who, *response), times in d.value_counts(["participant", "Real", "y"]).items():
        without = whole - marginal[who] + np.log(np.exp(people[who] - logs[*response]) @ shares)
        exact += times * (logsumexp(whole) - logsumexp(without))
    assert fit.loo.elpd == pytest.approx(exact, abs=0.2)


def test_diagnostics_know_an_autoregressive_chain_and_chains_that_disagree():
    random, draws = np.random.default_rng(0), np.zeros((4, 5000))
    for step in range(1, 5000):
        draws[:, step] = 0.6 * draws[:, step - 1] + random.normal(size=4)
    found = diagnostics(draws)
    assert found.ess_bulk == pytest.approx(20_000 * 0.4 / 1.6, rel=0.1) and found.r_hat < 1.005
    assert diagnostics(draws + np.c_[[0, 0, 0, 1]]).r_hat > 1.05
    assert diagnostics(draws * [[1], [1], [1], [3]]).r_hat > 1.05
