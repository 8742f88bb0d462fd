"""Praat's Collections, decision strategies and plasticities, through every door."""

import math
from pathlib import Path

import pytest
import wugd
from doors import Refused
from scipy.integrate import quad
from scipy.stats import norm
from wugd.formats.praat import STRATEGIES

FOLDER = Path(__file__).parents[1] / "faults/praat"


def file(name, *changes):
    text = (FOLDER / name).read_text("utf-8")
    for old, new in changes:
        text = text.replace(old, new)
    return {"text": text}


def frozen(*changes):
    """A Collection in which Max has no plasticity, and deletion is heard nine times in ten."""
    grammar = file("frozen.OTGrammar", *changes)["text"].split("\n", 2)[2]
    pairs = file("frozen.PairDistribution")["text"].split("\n", 2)[2]
    start = '"ooTextFile"\n"Collection" 2\n'
    return {"text": f'{start}"OTGrammar 2" "g"{grammar}"PairDistribution" "d"{pairs}'}


def faithful(result):
    return result["predictions"][0]["candidates"][0]["probability"]


def test_a_collection_gives_its_grammar_the_frequencies(door):
    weights = door.call("fit", data=file("collection.txt"))["weights"]
    assert weights["NoCoda"] - weights["Max"] == pytest.approx(math.log(9), abs=1e-4)


def test_a_grammar_in_a_collection_is_chosen_by_its_name(door):
    text = file("collection.txt")["text"]
    other = text[text.index('"OTGrammar"') : text.index('"PairD')].replace('"g"', '"h"')
    data = {"text": text + other.replace("100", "7")}
    with pytest.raises(Refused, match="several objects of the class OTGrammar: 'g', 'h'"):
        door.call("inspect", data=data)
    found = door.call("inspect", data=data | {"sheet": "h"})
    assert (found["weights"], found["total_frequency"]) == ({"NoCoda": 7, "Max": 7}, 10)


@pytest.mark.parametrize("framework", [{}, {"framework": "exponential-hg"}])
def test_values_are_exponentiated_once(door, framework):
    own = file("exphg.OTGrammar")
    found = door.call("evaluate", data=own, weights_file=own, noise=2, **framework)
    # [tant] wins if exp(NoCoda) < 2 exp(Max).
    assert faithful(found) == pytest.approx(norm.cdf((math.log(2) - 1) / 8**0.5), abs=0.005)


@pytest.mark.parametrize("framework", ["exponential-maxent", "maxent", None])
def test_a_strategy_is_the_default_framework(door, framework):
    named = {"framework": framework} if framework else {}
    found = door.call("evaluate", data=file("expme.OTGrammar"), **named)
    assert faithful(found) == pytest.approx(1 / (1 + math.exp(math.e**2 - 2 * math.e)))


@pytest.mark.parametrize(("strategy", "floor"), [("LinearOT", 0), ("PositiveHG", 1)])
def test_values_are_clipped_only_after_the_noise(strategy, floor):
    text = file("exphg.OTGrammar", ("ExponentialHG", strategy), ("1 1 1", "-1 -1 1"))["text"]
    [tableau] = wugd.evaluate(wugd.Source(text), noise=2).predictions
    above, _ = quad(lambda x: norm.pdf(x, -1, 2) * norm.cdf(2 * x, 2, 2), floor, 30)
    at_floor = norm.cdf(floor, -1, 2) * norm.cdf(2 * floor, 2, 2) * (1 if floor else 0.5)
    assert tableau.candidates[0].probability == pytest.approx(above + at_floor, abs=0.005)


@pytest.mark.parametrize("strategy", ["ExponentialHG", "LinearOT", "PositiveHG", "HarmonicGrammar"])
def test_converting_keeps_the_strategy_and_every_value(door, strategy):
    changes = ("ExponentialHG", strategy), ("1 1 1", "-1 -1 0.5"), ("0 ! leak", "0.25 ! leak")
    own = file("exphg.OTGrammar", *changes)
    assert door.call("convert", data=own, to="praat")["text"] == own["text"]
    assert door.call("inspect", data=own)["weights"] == {"NoCoda": 2, "Max": -1}


def test_learning_starts_from_the_file_and_keeps_to_its_plasticities(door):
    found = door.call("learn", data=frozen())
    assert (found["framework"], found["weights"]["Max"]) == ("stochastic-ot", 100)
    assert found["weights"]["NoCoda"] == pytest.approx(100 + norm.ppf(0.9) * 8**0.5, abs=0.3)
    data = frozen(("OptimalityTheory", "MaximumEntropy"), ("100 100", "3 3"))
    found = door.call("learn", data=data)
    assert (found["framework"], found["weights"]["Max"]) == ("maxent", 3)
    assert found["weights"]["NoCoda"] == pytest.approx(6 + math.log(9), abs=0.2)
    assert door.call("learn", data=data, rates={"Max": 1})["weights"]["Max"] != 3
    assert door.call("learn", data=data, framework="stochastic-ot")["weights"]["Max"] == 100


def test_the_other_online_learners_keep_to_plasticities():
    data = wugd.Source(frozen(("100 100 1", "80 80 0"))["text"])
    found = wugd.learnability(data, runs=2, trials=1000)
    assert found.framework == "stochastic-ot"
    assert found.languages[0].retention.mean == pytest.approx(0.1, abs=1e-3)
    found = wugd.cross_validate(data, unit="token", folds=2, framework="stochastic-ot")
    assert [it.weights for it in found.folds] == [{"NoCoda": 80, "Max": 100}] * 2


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_gives_praats_own_distribution(tmp_path, strategy):
    parselmouth = pytest.importorskip("parselmouth")
    call, draws, path = parselmouth.praat.call, 50_000, tmp_path / "grammar.OTGrammar"
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably: 1")
    grammar = call("Create place assimilation grammar")
    call(grammar, "Set decision strategy", strategy)
    for number, value in enumerate((1.5, -0.5, 0.5), 1):
        call(grammar, "Set ranking", number, value, value)
    call(grammar, "Save as text file", str(path))
    heard = call(grammar, "To output Distributions", draws, 2.0)
    rows = range(1, call(heard, "Get number of rows") + 1)
    expected = [call(heard, "Get value", row, 1) / draws for row in rows]

    def predicted(file):
        found = wugd.evaluate(file, noise=2).predictions
        return [it.probability for tableau in found for it in tableau.candidates]

    assert predicted(path) == pytest.approx(expected, abs=0.01)
    written = tmp_path / "written.OTGrammar"
    written.write_text(wugd.convert(path, to="praat").text, "utf-8")
    call(parselmouth.read(str(written)), "Save as text file", str(written))
    assert written.read_bytes() == path.read_bytes()
