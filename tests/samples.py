"""Small data for tests."""

import json

from wugd.messages import Tableau


def otsoft(tableaux, constraints=None):
    """An OTSoft file's text, from {input: [(output, frequency, *violations), …]}."""
    width = len(next(iter(tableaux.values()))[0]) - 2
    header = "\t".join(["", "", "", *(constraints or [f"C{k + 1}" for k in range(width)])])
    rows = [
        "\t".join(["" if position else label, *map(str, candidate)])
        for label, candidates in tableaux.items()
        for position, candidate in enumerate(candidates)
    ]
    return "\n".join([header, header, *rows]) + "\n"


def data(tableaux, constraints=None):
    """The same, as a request's `data`."""
    return {"text": otsoft(tableaux, constraints)}


def candidates(grammar, word, own=()):
    """Each parse of a word, as `tableau` gives it."""
    given = [Tableau(input=word, candidates=list(own))] if own else []
    (tableau,) = json.loads(grammar.tableaux([] if own else [word], given).json())
    return tableau["candidates"]


def probabilities(result):
    """{output: probability}, over all of a result's predictions."""
    return {c["output"]: c["probability"] for p in result["predictions"] for c in p["candidates"]}


PLURALS = """
wugd = 1
[segments]
Voiced = "b d g z a i o"
Voiceless = "p t k s"
[gen]
frame = "_+PL"
allomorphs.PL = "s z"
[constraints]
AgreeVoiced = { rule = "*s / Voiced + _", weight = 2 }
AgreeVoiceless = { rule = "*z / Voiceless + _", weight = 1 }
"""

# A request to learn that takes hours.
ENDLESS = {
    "data": {"text": "\t\t\tA\tB\n\t\t\tA\tB\nx\ta\t1\t1\t\n\tb\t1\t\t1\n"},
    "framework": "stochastic-ot",
    "trials": 10**11,
}
