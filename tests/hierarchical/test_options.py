"""The default model, the options, and tables as people save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wugd
from designs import HEAD, new_name
from statsmodels.api import Logit
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups
from wugd import InvalidInput

from benchmarks.hierarchical_cases import case, simulated

FAULTS = Path(__file__).parent.parent / "faults" / "numbers"
PHONOTACTICS = """wugd = 1
[segments]
S = "a b"
[gen]
strings = 4
[constraints]
NoB = "*b"
"""


def test_participants_get_the_default_model_and_its_options_repeat_it(trials, grammar):
    fit = wugd.fit(trials, grammar)
    options = "--slope participant --intercept item --sd-sigma 2"
    assert fit.errors == "hierarchical" and any(options in note for note in fit.notes)
    assert fit.variation["item"].kinds == ["na", "ne"]
    again = wugd.fit(trials, grammar, **fit.structure.model_dump())
    assert again.weights == fit.weights and again.deviations == fit.deviations
    assert fit.covariance.diagonal() ** 0.5 == pytest.approx([*fit.standard_errors.values()])


@pytest.mark.parametrize("options", [{"independent": True}, {"per_input": True}])
def test_the_plain_fit_is_still_there(trials, grammar, options):
    fit = wugd.fit(trials, grammar, **options)
    plain = wugd.fit(trials[["input", "choice"]], grammar, **options)
    assert (fit.errors, fit.structure, fit.variation) == ("independent", None, {})
    assert fit.weights == pytest.approx(plain.weights)


def test_four_participants_are_too_few_and_fresh_items_get_no_intercept(trials, grammar):
    assert wugd.fit(trials[: 4 * 24], grammar).errors == "independent"
    assert [*wugd.fit(trials.assign(item=trials.index), grammar).variation] == ["participant"]


def test_the_form_of_the_table_does_not_matter(trials, grammar):
    options = {"covariate": "NoE=age", "allow_negative": True}
    trials["age"] /= 8
    fit = wugd.fit(trials, grammar, **options)
    shouting = trials.sample(frac=1, random_state=0).rename(columns={"participant": "subject"})
    shouting.loc[::7, "subject"] = shouting.subject.str.upper()
    text = shouting.rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    counted = trials.drop(columns="score").assign(output=trials.input + trials.choice, count=1)
    for table in (wugd.Source("Wug test\n\n" + text), counted.drop(columns="choice")):
        other = wugd.fit(table, grammar, **options | {"covariate": "noe=Age"})
        assert other.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-4)
        assert other.effects[0].change == pytest.approx(fit.effects[0].change, abs=1e-3)


def test_a_row_with_a_blank_is_left_out_with_a_note(trials, grammar):
    holed = trials.astype({"age": object})
    holed.loc[:2, "age"], holed.loc[5, "participant"] = [np.nan, "n/a", "NA"], ""
    fit = wugd.fit(holed, grammar, covariate="age")
    assert {"Left out 3 rows with no age.", "Left out 1 row with no participant."} <= {*fit.notes}
    whole = wugd.fit(trials.drop([0, 1, 2, 5]), grammar, covariate="age")
    assert fit.log_likelihood == pytest.approx(whole.log_likelihood)


def test_covariates_are_a_regression_from_their_references(trials, grammar):
    options = {"covariate": ["NoE=age", "NoE=group"], "independent": True, "allow_negative": True}
    fit = wugd.fit(trials, grammar, reference={"age": 30, "group": "Town"}, **options)
    x = [trials.age * 0 + 1, -1 * trials.input.str.contains("i"), trials.age - 30]
    theirs = Logit(trials.choice == "na", np.c_[*x, trials.group == "village"]).fit(disp=False)
    found = [*fit.weights.values(), *(it.change for it in fit.effects)]
    assert found == pytest.approx([*theirs.params], abs=1e-4)
    assert [it.p for it in fit.effects] == pytest.approx([*theirs.pvalues[2:]], rel=0.01)
    usual = wugd.fit(trials, grammar, **options).effects
    assert [it.reference for it in usual] == [pytest.approx(trials.age.mean()), "village"]


def test_a_lexicon_gives_lexical_propensities_in_any_layout(trials, grammar):
    wide = pd.crosstab(trials.input, trials.choice).rename_axis("stem").reset_index()
    fit = wugd.fit(wide, grammar, intercept="stem")
    by_trial = wugd.fit(trials, grammar, intercept="item")
    assert fit.log_likelihood == pytest.approx(by_trial.log_likelihood, abs=1e-6)
    own = {word: it.intercept for word, it in fit.deviations["stem"].items()}
    assert own == pytest.approx(
        {k: it.intercept for k, it in by_trial.deviations["item"].items()}, abs=1e-4
    )
    plain = wide[~wide.stem.str.contains("i")]
    assert own[plain.stem[plain.na.idxmax()]] > 0 > own[plain.stem[plain.na.idxmin()]]


def test_each_trial_keeps_the_options_that_were_shown():
    marks = "input,output,frequency,A\nx,a,1,0\nx,b,1,1\nx,c,1,2\n"
    rows = [("a", "b", "a")] * 3 + [("b", "a", "b")] + [("c", "b", "b")] * 3 + [("b", "c", "c")]
    shown = pd.DataFrame(rows * 5, columns=["option_1", "option_2", "choice"])
    shown = shown.assign(input="x", participant=shown.index // 8)
    fit = wugd.fit(wugd.Source(marks), choices=shown)
    assert fit.errors == "hierarchical" and fit.weights["A"] == pytest.approx(np.log(3), abs=1e-3)


def test_many_constraints_get_errors_that_are_clustered_both_ways():
    d = simulated(0, 30, 60, item_sd=1).frame
    marks = np.random.default_rng(0).integers(2, size=(60, 21))[d["item"]]
    by_name = {f"C{k}": own for k, own in enumerate(marks.T)}
    data = case(
        d,
        {"a": {}, "b": by_name},
        d[["participant", "item"]].assign(choice=np.where(d.y, "a", "b")),
    )
    fit, theirs = data.fit(), Logit(d.y, marks).fit(disp=False)
    each = cov_cluster_2groups(theirs, d.participant.to_numpy(), d["item"].to_numpy())
    errors = np.max([it.diagonal() for it in each], axis=0) ** 0.5
    assert fit.errors == "clustered" and any("over 20 constraints" in it for it in fit.notes)
    assert [*fit.standard_errors.values()] == pytest.approx(errors, rel=0.01)
    tests = wugd.drop_one(data.tableaux, choices=data.trials, allow_negative=True).tests
    assert [it.p for it in tests] == pytest.approx([*fit.p_values.values()], abs=0.03)


def test_drop_one_and_compare_refit_the_same_model(trials, grammar):
    fit = wugd.fit(trials, grammar)
    without = wugd.fit(
        trials,
        grammar,
        fixed={"AfterI": 0},
        slope="participant=NoE,AfterI",
        intercept="item",
        sd_sigma=2,
    )
    dropped = wugd.drop_one(trials, grammar)
    compared = wugd.compare(trials, ["maxent", "maxent without AfterI"], grammar=grammar)
    assert (dropped.errors, dropped.parameters) == ("hierarchical", 5)
    assert [it.aic for it in compared.models] == pytest.approx([fit.aic, without.aic], abs=2e-3)
    for test in (dropped.tests[1], compared.tests[0]):
        assert test.chi_squared == pytest.approx(
            2 * (fit.log_likelihood - without.log_likelihood), abs=2e-3
        )
    others = wugd.compare(trials, ["maxent", "exponential-maxent"], grammar=grammar)
    assert others.errors == "independent" and "treated as independent" in others.notes[-1]


def test_speakers_who_differ_around_zero_show_no_weight():
    asked = {
        "files": [FAULTS / "se-null.csv"],
        "grammar": FAULTS / "se.toml",
        "allow_negative": True,
    }
    assert wugd.fit_responses(**asked, independent=True).p_values["E"] < 1e-4
    fit = wugd.fit_responses(**asked)
    assert fit.intervals["E"].low < 0 < fit.intervals["E"].high


def test_separation_and_terms_that_repeat_each_other_are_named(trials, grammar):
    certain = trials.assign(choice=trials.choice.where(~trials.input.str.contains("i"), "ne"))
    fit = wugd.fit(certain, grammar)
    assert fit.stopped == "unbounded" and [*fit.standard_errors] == ["NoE"]
    assert wugd.fit(certain, grammar, sigma=3).converged
    twice = wugd.fit(
        trials.assign(months=trials.age * 12), grammar, covariate=["NoE=age", "NoE=months"]
    )
    assert "do not determine NoE × age and NoE × months" in twice.warnings[0]
    assert len(twice.standard_errors) == 2


def test_a_weight_that_nothing_determines_stays_at_0(trials, grammar):
    fit = wugd.fit(trials.drop(columns="choice").assign(output="ne"), grammar, rating="score")
    assert fit.weights == {"NoE": 0, "AfterI": 0} and not fit.variation["participant"].sd
    assert len(fit.warnings) == 1 and "all the rated forms violate" in fit.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slope": "speaker"}, "no column is headed 'speaker'"),
        ({"slope": "participant=NoA"}, "did you mean 'NoE'"),
        ({"intercept": "same"}, "same is 'x' in every row"),
        ({"covariate": "same"}, "same is 'x' in every row"),
        ({"covariate": "slip"}, "line 5: slip holds numbers, and '3O' is none"),
        ({"covariate": "group", "reference": "group=city"}, "it has village and town"),
        ({"reference": "age=30"}, "must be a covariate"),
        ({"intercept": "item", "correlated": "item"}, "needs two slopes"),
        ({"intercept": "item", "independent": True}, "independent: it means no slope"),
        ({"intercept": "item", "per_input": True}, "whole counts"),
        ({"bayes": True, "sd_sigma": "none"}, "needs a prior"),
        ({"rating": "score"}, "say which form each row rates"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_explained(trials, grammar, options, message):
    slip = trials.age.astype(str).where(trials.index != 3, "3O")
    with pytest.raises(InvalidInput, match=message):
        wugd.fit(trials.assign(same="x", slip=slip), grammar, **options)


def test_a_faulty_word_is_reported_with_its_line(trials, grammar):
    trials.loc[100, "input"] = "baz"
    with pytest.raises(InvalidInput, match=r"line 102.*unknown segment 'z'"):
        wugd.fit(trials, grammar)


def test_hidden_structure_gets_clustered_errors():
    rows = "x,a,a1,1,0\nx,a,a2,1,1\nx,b,b1,1,1\n"
    tableaux = wugd.Source("input,output,hidden,frequency,A\n" + rows)
    people = np.repeat(np.arange(12), 10)
    choices = np.where(np.arange(120) % 10 < people % 2 * 3, "b", "a")
    table = pd.DataFrame({"participant": people, "input": "x", "choice": choices})
    fit, plain = (wugd.fit(tableaux, choices=table, independent=it) for it in (False, True))
    # Each error is that of the share of b, times the slope of the weight in that share.
    shares = (table.choice == "b").groupby(people).mean()
    ratio = shares.sem() / (0.15 * 0.85 / 120) ** 0.5
    assert fit.errors == "clustered" and fit.weights == pytest.approx(plain.weights)
    assert fit.standard_errors["A"] == pytest.approx(ratio * plain.standard_errors["A"], rel=1e-3)
    with pytest.raises(InvalidInput, match="cannot be fitted with hidden structure"):
        wugd.fit(tableaux, choices=table, slope="participant")


def test_a_phonotactic_grammar_is_fitted_to_ratings_of_words():
    grammar = wugd.Grammar(PHONOTACTICS)
    random, words = np.random.default_rng(0), ["ab", "ba", "abb", "bab", "aab", "bba", "aba", "bbb"]
    d = pd.DataFrame({"participant": np.repeat(np.arange(10), 8), "word": words * 10})
    d["NoB"] = d.word.str.count("b")
    d["rating"] = np.digitize(random.logistic(size=80) - d.NoB, [-3, -2, -1])
    fit = wugd.fit(d.drop(columns="NoB"), grammar, rating="rating")
    listed = case(
        d, {"form": d[["NoB"]]}, d[["participant", "rating"]].assign(item=d.word), rating="rating"
    )
    assert fit.log_likelihood == pytest.approx(listed.fit().log_likelihood, abs=1e-5)
    few, many = wugd.predict(fit.model, ["aaab", "bbba"]).ratings
    assert few.predicted > many.predicted


def test_a_seed_repeats_the_draws_which_go_to_a_frame(trials, grammar):
    options = {"bayes": True, "chains": 2, "draws": 50, "warmup": 50, "keep": True}
    fit, again, other = (wugd.fit(trials, grammar, seed=seed, **options) for seed in (1, 1, 2))
    assert fit.posterior == again.posterior != other.posterior
    frame = fit.to_frame(table="draws")
    assert len(frame) == 100 and frame.NoE.mean() == pytest.approx(fit.weights["NoE"])
    assert frame.NoE.min() > 0 and any("under 400 effective draws" in it for it in fit.warnings)


def test_sampling_reports_progress_and_can_be_cancelled(trials, grammar):
    def stop(stage, *_):
        if stage == "sampling":
            control.cancel()

    control = wugd.Control(progress=stop)
    with pytest.raises(wugd.Cancelled):
        wugd.fit(trials, grammar, bayes=True, draws=100_000, control=control)


def test_every_part_has_a_table_and_a_picture(trials, grammar):
    rated = trials.drop(columns="choice").assign(output="na")
    options = {
        "covariate": ["AfterI=age", "AfterI=group"],
        "bayes": True,
        "draws": 40,
        "keep": True,
    }
    fit = wugd.fit(rated, grammar, rating="score", **options)
    titles = {picture.title for picture in fit.all_pictures()}
    assert titles > {
        "Weights by participant",
        "Deviations by item",
        "Mean ratings",
        "AfterI by age",
        "AfterI by group",
    }
    assert any(title.startswith("Trace of") for title in titles) and fit.plot().axes
    assert all(word in str(fit) for word in ("Threshold", "R-hat", "LOO", "village"))
    assert len(fit.to_frame(table="deviations")) == 16 * 2 + 24


def test_a_saved_experiment_is_fitted_as_its_export_is():
    name, random = new_name(), np.random.default_rng(0)
    text = """ratings = { scale = 5 }
screening = [{ name = "home", question = "Where?", options = ["town", "farm"] }]
items = ["hádél", "vádém", "szik", "bontért"]
"""
    wugd.create_experiment(text=wugd.Source(HEAD + text), name=name)
    for person in range(8):
        own = wugd.join_experiment(
            name, consent=True, screening={"home": ["town", "farm"][person % 2]}
        )
        for trial in own.trials:
            ratings = {form: int(random.integers(1, 4) + person // 3) for form in trial.options}
            wugd.respond(
                own.participant, trial.trial, choice=random.choice(trial.options), ratings=ratings
            )
    for table, rating in (("responses", None), ("ratings", "rating")):
        options = {"covariate": "Back=screening_home", "rating": rating, "sigma": 2}
        stored = wugd.fit_responses(name, **options)
        exported = wugd.fit(
            wugd.Source(wugd.export_experiment(name, table=table)), "hungarian", **options
        )
        assert stored.errors == "hierarchical" and stored.structure == exported.structure
        assert stored.log_likelihood == pytest.approx(exported.log_likelihood, abs=1e-5)
    assert stored.structure.intercept == ["participant", "output"]
