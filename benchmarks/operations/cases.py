"""What each operation is asked, as REST takes it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from wugd.studies.induction import DEVOICING_AND_HARMONY

from benchmarks.operations import inputs

Request = dict[str, Any]
_VALUES = [sign + name for name in ("syl", "back", "lab", "voice") for sign in "+-"]


class Case(NamedTuple):
    operation: str
    about: str
    """With {} for the large size."""
    large: int
    request: Callable[[int], Request]
    """For a size. A small request has 10, or `small`."""
    small: int = 10


def _file(text: str) -> Request:
    return {"text": text, "name": "data.csv"}


def _ragged(size: int, constraints: int = 30, **shape: Any) -> Request:
    return {"data": _file(inputs.ragged(size, constraints, **shape))}


def _weighted(size: int) -> Request:
    return _ragged(size) | {"weights": inputs.weights(30)}


def _lexicon(size: int) -> Request:
    return {"data": _file(inputs.turkish_counts(size)), "grammar_text": inputs.TURKISH}


def _long_words(count: int) -> list[str]:
    return inputs.words(count, "pbtd", "a", (5, 15))


def _jspsych(size: int) -> Request:
    stems = inputs.words(size, "pbtdnl", "aáéie", (2, 3))
    rows = (f"{stem},{stem}nak|{stem}nek,{k % 2}\n" for k, stem in enumerate(stems))
    return {"files": [_file("stem,options,response\n" + "".join(rows))]}


def _phonotactic(size: int) -> Request:

    return {"data": _file("\n".join(inputs.turkish_stems(size))), "features": _file(inputs.CHART)}


def _pairs(size: int) -> Request:
    stems = inputs.words(size, "pbtdnl", "aoie", (2, 3))
    rows = (f"{it}\t{it}{'nak' if set(it) & set('ao') else 'nek'}\n" for it in stems)
    return {"data": _file("input\toutput\n" + "".join(rows))}


def _ucla(size: int) -> Request:
    rows = (f"*[{a}][{b}]\t(tier=default)\t1.5\n" for a in _VALUES for b in _VALUES)
    return _phonotactic(size) | {"ucla_grammar": _file("".join(rows))}


_SOUNDS = _file("segment,prototype,mean,spread\nb,0\np,4,3,1.5")
_AGREEMENT = {"legal": _file("000\n001\n110\n111"), "illegal": _file("010\n011\n100\n101")}


def _difficulties(size: int) -> Request:
    return {"data": _file("".join(f"c{k % 10},s{k // 10},{k * k % 997}\n" for k in range(size)))}


def _roots() -> Request:
    roots = [stem for stem in inputs.turkish_stems(1000) if len(stem) == 5]
    return {"data": _file("\n".join(roots)), "features": _file(inputs.CHART)}


def _simulation(runs: int) -> Request:
    return {"languages": [_ragged(20, 12)], "runs": runs, "trials": 2000}


def _scatter(size: int) -> Request:
    points = [{"x": k / size, "y": k * k % 997, "label": f"w{k}"} for k in range(size)]
    return {"pictures": [{"scatter": {"points": points, "trend": True}}]}


def _evaluation(size: int) -> Request:
    def outcomes(k: int) -> list[Request]:
        return [
            {"output": "a", "probability": k / size, "frequency": k % 7},
            {"output": "b", "probability": 1 - k / size, "frequency": 1},
        ]

    predictions = [{"input": f"w{k}", "candidates": outcomes(k)} for k in range(size)]
    return {"operation": "evaluate", "result": {"predictions": predictions}}


def _devoicing(size: int) -> Request:
    rows = ([word, word[:-1] + "t"] for word in inputs.words(size, "td", "ea", (1, 4)))
    data = _file(inputs.table([["input", "output"], *rows]))
    return {"data": data, "grammar_text": DEVOICING_AND_HARMONY}


def _sigma(size: int) -> Request:
    return _ragged(size) | {"sigma": 10}


def _trials(size: int) -> Request:
    return {"model": "turkish-harmony", "data": _file(inputs.turkish_trials(size))}


_DESIGN = {"design": {"bundled": "hungarian"}}
_CORES = {name: {"low": k, "high": k + 1.5} for k, name in enumerate(inputs.names(30))}

CASES = [
    Case("inspect", "{} ragged tableaux", 10_000, _ragged),
    Case("convert", "the same to OTSoft", 10_000, lambda n: _ragged(n) | {"to": "otsoft"}),
    Case("convert", "{} to LaTeX", 1000, lambda n: _weighted(n) | {"to": "latex"}),
    Case("fit", "{} ragged tableaux", 10_000, _sigma),
    Case("fit", "{}, 1,000 constraints", 1000, lambda n: _ragged(n, 1000) | {"sigma": 10}),
    Case("fit", "{} Turkish stems", 50_000, lambda n: _lexicon(n) | {"sigma": 10}),
    Case("draw", "{} points", 50_000, _scatter),
    Case("report", "{} predictions", 10_000, _evaluation),
    Case("evaluate", "{} ragged tableaux", 10_000, _weighted),
    Case(
        "tableau",
        "{} Turkish stems",
        20_000,
        lambda n: {"grammar_text": inputs.TURKISH, "inputs": inputs.turkish_stems(n)},
    ),
    Case(
        "predict",
        "{} Turkish stems",
        20_000,
        lambda n: {"model": "turkish-harmony", "inputs": inputs.turkish_stems(n)},
    ),
    Case(
        "predict",
        "{} long words, two edits",
        300,
        lambda n: {"model": "final-devoicing", "inputs": _long_words(n), "top": 10},
        small=1,
    ),
    Case(
        "parse",
        "a word of {} syllables",
        200,
        lambda n: {"model": "final-devoicing", "input": "bad" * n},
        small=2,
    ),
    Case(
        "sample",
        "100 outputs of {} long words",
        300,
        lambda n: {"model": "final-devoicing", "inputs": _long_words(n), "count": 100},
        small=1,
    ),
    Case("rank", "RCD, {} ragged tableaux", 3000, lambda n: _ragged(n, ranked=True)),
    Case("rank", "HG, {}", 1000, lambda n: _ragged(n, ranked=True) | {"algorithm": "hg"}),
    Case("learn", "GLA, {} ragged tableaux", 1000, lambda n: _ragged(n) | {"trials": 1000 * n}),
    Case("typology", "{} ragged tableaux", 30, lambda n: _ragged(n, 8, longest=6), small=3),
    Case("bounding", "{} ragged tableaux", 1000, _ragged),
    Case("acceptability", "{} ragged tableaux", 100, _weighted),
    Case("bands", "{} ragged tableaux", 3000, lambda n: _ragged(n) | {"cores": _CORES}),
    Case("import_responses", "{} jsPsych trials", 10_000, _jspsych),
    Case("fit_responses", "the same", 10_000, lambda n: _jspsych(n) | {"grammar": "hungarian"}),
    Case("learn_alternations", "{} pairs", 10_000, _pairs),
    Case("learn_phonotactics", "{} stems", 10_000, _phonotactic),
    Case("score_phonotactics", "{} stems, UCLA files", 10_000, _ucla),
    Case(
        "sample_phonotactics",
        "{} words",
        10_000,
        lambda n: {key: file for key, file in _ucla(1).items() if key != "data"} | {"count": n},
    ),
    Case(
        "evaluate_phonotactics",
        "{} held-out stems",
        10_000,
        lambda n: _ucla(n) | {"held_out": _ucla(n)["data"]},
    ),
    Case("export_phonotactics", "{} scored stems", 1000, lambda n: _ucla(n) | {"to": "scores"}),
    Case("induce_from_neighbours", "{} trials", 5000, lambda n: _phonotactic(200) | {"trials": n}),
    Case("induce_from_templates", "{} alternating words", 300, _devoicing),
    Case("induce_from_contexts", "the same", 300, lambda n: _devoicing(n) | {"contexts": ["_ #"]}),
    Case("induce_from_confusion", "{} tokens", 100_000, lambda n: {"data": _SOUNDS, "tokens": n}),
    Case("ground_constraints", "{} cells", 1000, _difficulties),
    Case("evolve_constraints", "{} runs", 100, lambda n: _AGREEMENT | {"runs": n}, small=1),
    Case("train_network", "{} steps", 20_000, lambda n: _roots() | {"steps": n}),
    Case("learnability", "{} learners", 1000, _simulation),
    Case("iterate", "{} chains", 100, _simulation, small=2),
    Case("wugs", "{} batches", 1000, lambda n: {"grammar": "hungarian", "batches": n} | _DESIGN),
    Case(
        "power",
        "{} runs of each size",
        2000,
        lambda n: {"model": "hungarian", "constraints": ["Sibilant"], "runs": n} | _DESIGN,
        small=100,
    ),
    Case(
        "next_items",
        "among {} Turkish stems",
        20_000,
        lambda n: {"model": "turkish-harmony", "items": inputs.turkish_stems(n)},
    ),
    Case("rehearse", "{} runs", 20, lambda n: {"model": "hungarian", "runs": n} | _DESIGN, small=1),
    Case("drop_one", "{} ragged tableaux", 3000, _sigma),
    Case("stepwise", "{} ragged tableaux", 1000, _sigma),
    Case(
        "compare", "MaxEnt and HG on {}", 3000, lambda n: _ragged(n) | {"models": ["maxent", "hg"]}
    ),
    Case("bootstrap", "100 replicates of {}", 1000, lambda n: _sigma(n) | {"replicates": 100}),
    Case("cross_validate", "ten folds of {}", 10_000, _sigma),
    Case(
        "monte_carlo",
        "100 replicates of {}",
        1000,
        lambda n: _weighted(n) | {"sigma": 10, "replicates": 100},
    ),
    Case(
        "varbrul",
        "{} tokens",
        100_000,
        lambda n: {"data": _file(inputs.tokens(n)), "response": "variant"},
        small=200,
    ),
    Case("score", "{} choices", 20_000, _trials, small=40),
    Case("scale", "{} choices", 20_000, _trials, small=40),
    Case(
        "environments",
        "{} Turkish stems",
        5000,
        lambda n: _lexicon(n) | {"permutations": 99},
        small=50,
    ),
]
