"""Tableaux into and out of Praat, which is both a peer to time and an oracle for the tests."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import parselmouth
from parselmouth.praat import call
from wugd import Tableaux
from wugd._core import nested_tableaux
from wugd.messages import Candidate, Tableau

STRATEGIES = {
    "stochastic-ot": "OptimalityTheory",
    "noisy-hg": "HarmonicGrammar",
    "linear-ot": "LinearOT",
    "positive-hg": "PositiveHG",
    "exponential-hg": "ExponentialHG",
    "maxent": "MaximumEntropy",
    "exponential-maxent": "ExponentialMaximumEntropy",
}


def read(object_class: str, lines: list[str]) -> parselmouth.Data:
    with TemporaryDirectory() as folder:
        path = Path(folder, "object.txt")
        head = ['File type = "ooTextFile"', f'Object class = "{object_class}"', ""]
        path.write_text("\n".join([*head, *lines, ""]), encoding="utf-8")
        return parselmouth.read(str(path))


def grammar(tableaux: list[Tableau], values: list[float], framework: str) -> parselmouth.Data:
    lines = [f"<{STRATEGIES[framework]}>", "0", str(len(values))]
    lines += [f'"C{k}" {value} {value} 1' for k, value in enumerate(values)]
    lines += ["0", str(len(tableaux))]
    for tableau in tableaux:
        lines.append(f'"{tableau.input}" {len(tableau.candidates)}')
        for candidate in tableau.candidates:
            marks = " ".join(f"{count:.0f}" for count in candidate.violations)
            lines.append(f'"{candidate.output}{candidate.parse or ""}" {marks}')
    return read("OTGrammar 2", lines)


def pairs(tableaux: list[Tableau]) -> parselmouth.Data:
    heard = [(t.input, c) for t in tableaux for c in t.candidates if c.frequency]
    rows = [f'"{given}" "{candidate.output}" {candidate.frequency}' for given, candidate in heard]
    return read("PairDistribution", [str(len(rows)), *rows])


def overt_forms(tableaux: list[Tableau]) -> parselmouth.Data:
    heard = {c.output: c.frequency for t in tableaux for c in t.candidates if c.frequency}
    rows = [f'"{form}" {frequency}' for form, frequency in heard.items()]
    return read("Distributions", ["1", '"frequency"', str(len(rows)), *rows])


def metrics() -> parselmouth.Data:
    """Tesar and Smolensky's twelve constraints, on words of two to seven syllables."""
    return call("Create metrics grammar", "Equal", "Trochaic", 0, 0, 0, "Nonfinal", 1, 0, 0)


def values(praat: parselmouth.Data) -> list[float]:
    count = call(praat, "Get number of constraints")
    return [call(praat, "Get ranking value", k + 1) for k in range(count)]


def rates(praat: parselmouth.Data, trials: int, noise: float) -> list[float]:
    """Each candidate's share of its input's evaluations."""
    counts = call(call(praat, "To output Distributions", trials, noise), "To Matrix").values
    return list(counts.ravel() / trials)


def tableaux(praat: parselmouth.Data) -> list[Tableau]:
    """A label `[overt] → /parse/` becomes an output and its parse."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "grammar.txt")
        praat.save_as_text_file(str(path))
        content = path.read_bytes()
    text = content.decode("utf-16" if content[0] >= 0xFE else "utf-8")
    found = []
    for label, body in re.findall(
        r'(?m)^input \[\d+\]: "(.*)" \d+\n((?:\s+candidate.*\n?)+)', text
    ):
        rows = re.findall(r'"(\[.*?\](?= )|[^"]*)(.*)" (.*)', body)
        candidates = [
            Candidate(output=output, parse=parse or None, violations=marks.split())
            for output, parse, marks in rows
        ]
        found.append(Tableau(input=label, candidates=candidates))
    return found


def for_wugd(tableaux: list[Tableau]) -> Tableaux:
    count = len(tableaux[0].candidates[0].violations)
    return nested_tableaux([f"C{k}" for k in range(count)], tableaux)
