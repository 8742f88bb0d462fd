"""Derivations as tables, as pictures and typeset."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from wugd._core import nested_tableaux
from wugd.frameworks import Basic
from wugd.messages import Tableau
from wugd.messages.derivations import Derivation, DerivationStep
from wugd.plots.messages import MAX_PANELS, Picture
from wugd.presentation.cells import number
from wugd.presentation.grammars import mark_columns
from wugd.presentation.parts import Parts, Shown, Table
from wugd.presentation.result import Pictures

_MOST_DRAWN = 6
"""Outputs of one input."""
_MOST_NODES = 60

_Node = tuple[int, str]
"""The number of steps before a form, and the form."""


def derivation_table(derivations: Sequence[Derivation]) -> Parts:
    rows = [
        {"input": it.input, "derivation": _in_line(it), "probability": it.probability}
        for it in derivations
    ]
    shown: Shown = {
        "Input": "input",
        "Likeliest derivation": "derivation",
        "Its probability": ("probability", number),
    }
    if rows:
        yield Table("Derivations", rows, shown)


def _changes(derivation: Derivation) -> list[tuple[str, str]]:
    """Each level or step with its form, but for a last step that only converges."""
    steps = [(step.name, step.form) for step in derivation.steps]
    has_converged = len(steps) > 1 and " " in steps[-1][0] and steps[-1][1] == steps[-2][1]
    return steps[:-1] if has_converged else steps


def _in_line(derivation: Derivation) -> str:
    # A level's name is one word, and a step's is two.
    forms = (form if " " in name else f"{form} ({name})" for name, form in _changes(derivation))
    return " → ".join(forms)


def derivation_pictures(derivations: Sequence[Derivation]) -> Pictures:
    by_input = defaultdict(list)
    for derivation in derivations:
        by_input[derivation.input].append(derivation)
    for word, own in islice(by_input.items(), MAX_PANELS - 1):
        links: dict[tuple[_Node, _Node], str] = {}
        for derivation in own[:_MOST_DRAWN]:
            *steps, (last, _) = _changes(derivation)
            steps = [("", f"/{word}/"), *steps, (last, f"[{derivation.output}]")]
            for at, ((_, before), (name, after)) in enumerate(pairwise(steps)):
                links[(at, before), (at + 1, after)] = name
        yield from _picture(word, links)


def _picture(word: str, links: Mapping[tuple[_Node, _Node], str]) -> Pictures:
    """Nothing, if it is too large to read."""
    at = {node: n for n, node in enumerate(dict.fromkeys(it for link in links for it in link))}
    if not 0 < len(at) <= _MOST_NODES:
        return
    width = 30 + 8 * max(len(label) for _, label in at)
    rows = {depth: [it for it in at if it[0] == depth] for depth, _ in at}
    nodes = [
        {"label": it[1], "x": width * (rows[it[0]].index(it) - len(rows[it[0]]) / 2), "y": it[0]}
        for it in at
    ]
    lines = [{"source": at[a], "target": at[b], "label": name} for (a, b), name in links.items()]
    graph = {"nodes": nodes, "links": lines}
    yield Picture.checked({"title": f"Derivation of /{word}/", "graph": graph})


@dataclass(frozen=True)
class StepTableaux:
    constraints: Sequence[str]
    weights: Sequence[float]
    steps: Sequence[DerivationStep]
    tableaux: Sequence[Tableau]

    def each(self) -> Iterator[tuple[DerivationStep, Tableau, list[str], list[float]]]:
        """Each tableau with the constraints of its own level alone, and their weights."""
        for step, tableau in zip(self.steps, self.tableaux, strict=True):
            prefix = f"{step.level}:" if step.level else ""
            own = [k for k, name in enumerate(self.constraints) if name.startswith(prefix)]
            candidates = [
                it.model_copy(update={"violations": [it.violations[k] for k in own]})
                for it in tableau.candidates
            ]
            names = [self.constraints[k].removeprefix(prefix) for k in own]
            narrow = tableau.model_copy(update={"candidates": candidates})
            yield step, narrow, names, [self.weights[k] for k in own]

    def tables(self) -> Parts:
        for step, tableau, names, _ in self.each():
            winners = {winner.output for winner in step.winners}
            rows = [
                {"_hand": "☞" * (it.output in winners), "_form": it.parse or it.output}
                | {"_violations": it.violations}
                for it in tableau.candidates
            ]
            marks = mark_columns(names, [it.violations for it in tableau.candidates])
            shown = [("", "_hand"), (f"{step.name}: {tableau.input}", "_form"), *marks]
            yield Table(f"{step.word}, {step.name}", rows, shown)

    def pictures(self) -> Pictures:
        by_word: dict[str, dict[tuple[_Node, _Node], str]] = defaultdict(dict)
        nodes: dict[int, _Node] = {}
        for at, step in enumerate(self.steps):
            start = nodes.setdefault(at, (0, f"/{step.word}/"))
            for winner in step.winners:
                end = start[0] + 1, f"[{winner.output}]"
                if winner.next is not None:
                    end = nodes.setdefault(winner.next, (start[0] + 1, winner.output))
                by_word[step.word][start, end] = step.name
        for word, links in islice(by_word.items(), MAX_PANELS):
            yield from _picture(word, links)

    def typeset(self, format: str, framework: Basic) -> bytes:
        from wugd.formats.writing import Scoring, drawing, markup

        grids: list[drawing.Grid] = []
        for step, tableau, names, weights in self.each():
            labelled = tableau.model_copy(update={"input": f"{step.name}: {tableau.input}"})
            grids += drawing.draw(nested_tableaux(names, [labelled]), Scoring(weights, framework))
        return markup.RENDERERS[format](grids).encode()
