"""One presentation of each result, in every medium."""

import inspect
import math

import numpy as np
import pytest
import statsmodels.api as sm
import wugd
from pytest import approx
from python_calamine import CalamineWorkbook
from running import command_in_process
from wugd import plots
from wugd.operations import all_operations
from wugd.presentation import BaseResult, FileResult

DELETION = "input,output,frequency,A,B\nx,x,70,0,0\nx,y,30,1,0\nu,u,90,0,0\nu,v,10,1,1\n"
EITHER = "input,output,frequency,A,B,C\nx,win,1,0,0,1\nx,lose,0,1,1,0\n"
BOUNDED = "input,output,frequency,A,B\nx,win,1,1,1\nx,lose,0,1,0\n"


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "deletion.csv").write_text(DELETION)
    return path


@pytest.mark.parametrize("operation", all_operations(), ids=lambda it: it.name)
def test_every_result_has_a_summary_and_every_function_its_parameters(operation):
    assert operation.result.summary is not BaseResult.summary
    if operation.name not in ("submit_job", "save_model", "delete_model", "study", "tableau"):
        declared = inspect.signature(getattr(wugd, operation.name)).parameters
        assert operation.request.model_fields.keys() <= declared.keys()
        assert all(it.kind != it.VAR_KEYWORD for it in declared.values())
        assert ("output" in declared) >= issubclass(operation.result, FileResult)


def test_a_result_names_its_data_and_settings(door):
    fit = door.call("fit", data={"name": "mine.csv", "text": DELETION}, sigma=10, per_input=True)
    assert (fit["data"], fit["settings"]) == ("mine.csv", {"sigma": "10", "per_input": "yes"})


def test_a_fit_in_a_notebook(data):
    fit = wugd.fit(data, sigma={"B": 1e6})
    assert len(repr(fit)) < 120 and "Std. error" in str(fit)
    assert all(
        it in fit._repr_html_() for it in ("deletion.csv", "sigma B=1000000", "95% interval")
    )
    frame = fit.to_frame()
    assert list(frame) == ["constraint", "weight", "standard_error", "low", "high", "p"]
    assert frame["weight"][0] == approx(math.log(7 / 3))
    assert fit.plot().axes[0].get_title(loc="left") == "Weights"
    family = sm.families.Binomial()
    reference = sm.GLM([[70, 30], [90, 10]], [[1, 0], [1, 1]], family=family).fit()
    assert fit.covariance == approx(np.asarray(reference.cov_params()), rel=1e-4)


def test_the_heading_says_how_many_sides_p_has_without_standard_errors():
    ridge = wugd.Source("input,output,frequency,A,B\nx,a,9,0,1\nx,b,1,1,0\n")
    assert wugd.fit(ridge).table().grid().header[-1] == "p (one-sided)"
    assert wugd.fit(ridge, allow_negative=True).table().grid().header[-1] == "p (two-sided)"


def test_what_was_learned_goes_wherever_a_model_does(data):
    fit, simpler = wugd.fit(data), wugd.fit(data, fixed={"B": 0})
    assert wugd.predict(fit, "u").predictions[0].probabilities["v"] == approx(0.1)
    assert wugd.evaluate(data, fit).log_likelihood == approx(fit.log_likelihood)
    models = wugd.compare(data, [fit, simpler]).models
    assert [it.log_likelihood for it in models] == approx(
        [fit.log_likelihood, simpler.log_likelihood]
    )
    assert [it.aic for it in models] == approx([fit.aic, simpler.aic])
    assert len({it.name for it in models}) == 2
    assert wugd.load_model(wugd.save_model("kept", fit).name).weights == fit.weights
    for learned in wugd.rank(data, most_frequent=True), wugd.learn(data, "maxent"):
        assert wugd.predict(learned, "u").predictions[0].probabilities["u"] > 0.8
    scaled = wugd.scale(wugd.Model(fit.model.source, {"A": 2, "B": 3}), data)
    assert (scaled.model.weights, scaled.model.temperature) == (scaled.weights, scaled.temperature)
    with pytest.raises(wugd.InvalidInput, match="has no model"):
        wugd.predict(wugd.rank(wugd.Source(BOUNDED)), "x")
    with pytest.raises(wugd.InvalidInput, match="not a TypologyResult"):
        wugd.predict(wugd.typology(data), "x")


def test_the_table_of_weights_goes_to_each_format(data, tmp_path):
    error = math.sqrt(1 / 70 + 1 / 30)
    for ending in "csv", "xlsx", "tex":
        assert command_in_process("fit", data, "-o", tmp_path / f"w.{ending}").returncode == 0
    assert float((tmp_path / "w.csv").read_text().split()[1].split(",")[2]) == approx(error)
    header, first, _ = (
        CalamineWorkbook.from_path(tmp_path / "w.xlsx").get_sheet_by_index(1).to_python()
    )
    assert dict(zip(header, first, strict=True))["standard_error"] == approx(error)
    assert wugd.read_tableaux(tmp_path / "w.xlsx").inputs == ["x", "u"]
    assert all(it in (tmp_path / "w.tex").read_text() for it in (f"{error:.4f}", r"95\% interval"))


def test_a_page_says_only_what_the_data_prove():
    ranked = wugd.rank(wugd.Source(EITHER))
    assert "A or B ≫ C" in wugd.report(ranked).html
    [diagram] = wugd.pictures(ranked)
    assert [(it.dashed, it.label) for it in diagram.graph.links] == [(True, "or 1")] * 2
    page = wugd.report(wugd.rank(wugd.Source(BOUNDED))).html
    assert "harmonically bounded" in page and "<td>(none)</td>" in page
    typology = wugd.typology(
        wugd.Source(
            DELETION.replace("x,x,70,0,0", "x,x,70,0,1").replace("u,u,90,0,0", "u,u,90,0,2")
        )
    )
    pair = typology.t_order[0]
    assert f"<td>{pair.premise}</td><td>{pair.consequence}</td>" in wugd.report(typology).html


def test_ranking_values_are_called_so_and_sorted(data):
    grid = wugd.learn(data, predictions=False, initial={"A": 50, "B": 150}, trials=0).table().grid()
    assert (grid.header, grid.columns[0]) == (["Constraint", "Ranking value"], ["B", "A"])


def test_a_value_that_ran_away_early_is_not_settled():
    learned = wugd.learn(wugd.Source(BOUNDED), plasticity=[2, 1e-9], rates={"B": 1})
    assert learned.runs[0].status == "diverged" and "diverged" in learned.warnings[0]


def test_labels_keep_clear_of_the_lines_and_sizes_have_a_legend():
    from wugd.plots.drawing import figure

    x = np.linspace(0.1, 0.9, 9)
    labels = [f"word {n}" for n in range(9)]
    picture = plots.observed_predicted(x, x, labels=labels, sizes=range(1, 10), size_label="tokens")
    [axes] = figure([picture]).axes
    line = axes.transData.transform(np.linspace([0, 0], [1, 1], 500))
    assert len(axes.texts) > 4
    assert not any(text.get_window_extent().count_contains(line) for text in axes.texts)
    assert {"tokens = 1", "tokens = 9"} <= {it.get_text() for it in axes.get_legend().get_texts()}


def test_ratings_are_jittered_and_conditions_have_panels():
    tableaux = wugd.tableaux_from_arrays([[[0], [n % 3]] for n in range(60)], [[1, 1]] * 60)
    rows = (f"{'ab'[n % 2]},{word},{n % 5 + 1}\n" for n, word in enumerate(tableaux.inputs))
    rated = wugd.Source("condition,input,rating\n" + "".join(rows))
    score = wugd.score(wugd.Model(tableaux, {"C1": 1}), rated, group="condition")
    assert [it.title for it in wugd.pictures(score)][-2:] == ["a", "b"]
    marks = score.plot().axes[0].collections
    assert sum(len(it.get_offsets()) for it in marks) == 60
