"""The manual's gallery, made by running each textbook grammar."""

from collections.abc import Iterator
from pathlib import Path

import wugd
from wugd import examples
from wugd._core import nested_tableaux
from wugd.formats.writing import Scoring, comparative, drawing, markup
from wugd.frameworks import Basic
from wugd.messages import Tableau

_HEAD = """<!-- Generated from wugd.examples by `make generate`. Do not edit. -->
# Gallery of analyses

Each analysis comes with wugd. Give its name in place of a [grammar file](notation.md), or copy the
file and change it. Each tableau here has only the best few candidates.

```sh
wugd predict textbook-tagalog
wugd tableau textbook-tagalog 'um<af>+sulat' -o sulat.tex
```

These are model-written adaptations of the published analyses that they name. Their data have not
been checked against the printed pages.
"""
_PREFIX = "textbook-"
_MOST_ROWS = 6


def files() -> dict[Path, str]:
    names = [name for name in examples.NAMES if name.startswith(_PREFIX)]
    contents = [f"- [{_title(it)}](#{it.removeprefix(_PREFIX)}). {_about(it)}" for it in names]
    parts = [_HEAD.strip(), "\n".join(contents), *(part for it in names for part in _entry(it))]
    return {Path("docs/gallery.md"): "\n\n".join(parts) + "\n"}


def _title(name: str) -> str:
    return name.removeprefix(_PREFIX).replace("-", " ").capitalize().replace("Cv", "CV")


def _about(name: str) -> str:
    return examples.grammar(name).text.partition("\n")[0].removeprefix("# ")


def _entry(name: str) -> Iterator[str]:
    grammar = examples.grammar(name)
    yield f"## {_title(name)}"
    yield f"```toml\n{grammar.text.strip()}\n```"
    best = {it.input: _likeliest(it.probabilities) for it in wugd.predict(name).predictions}
    outputs = "\n".join(f"/{word}/ → {forms}" for word, forms in best.items())
    yield f"`wugd predict {name}` gives:\n\n```text\n{outputs}\n```"
    # A longer word shows more of an analysis, but a long derivation fills pages.
    word = next(iter(best)) if "serial" in grammar.text else max(list(best)[:4], key=len)
    yield markup.RENDERERS["markdown"](list(_grids(name, word))).strip()


def _likeliest(probabilities: dict[str, float]) -> str:
    likely = sorted((it for it in probabilities.items() if it[1] > 0.05), key=lambda it: -it[1])
    return ", ".join(f"[{form}]" + f" {p:.2f}" * (p < 0.995) for form, p in likely)


def _grids(name: str, word: str) -> Iterator[drawing.Grid]:
    found, grammar = wugd.show_tableau(name, [word]), examples.grammar(name)
    framework: Basic = "hg" if grammar.framework.kind.is_weighted else "ot"
    if not found.steps:
        scoring = Scoring(list(grammar.weights.values()), framework)
        yield from _drawn((found.contenders or found.tableaux)[0], found.constraints, scoring)
    for step, tableau, names, weights in found.by_step.each() if found.steps else ():
        labelled = tableau.model_copy(update={"input": f"{step.name}: {tableau.input}"})
        yield from _drawn(labelled, names, Scoring(weights, framework))


def _drawn(tableau: Tableau, names: list[str], scoring: Scoring) -> Iterator[drawing.Grid]:
    cost = comparative.penalty(scoring, len(names))
    best = sorted(tableau.candidates, key=lambda it: cost(it.violations or []))[:_MOST_ROWS]
    shown = nested_tableaux(names, [tableau.model_copy(update={"candidates": best})])
    yield from drawing.draw(shown, scoring)
