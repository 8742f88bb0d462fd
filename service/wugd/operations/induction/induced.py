"""What the methods of induction share: their result, their grammar file, and their checks."""

from collections.abc import Iterable, Mapping, Sequence

from wugd.errors import InvalidInput
from wugd.formats.words import Forms
from wugd.grammar import USE_LISTED, Grammar
from wugd.messages import Message
from wugd.models import Model
from wugd.models.phonotactics import is_length
from wugd.presentation import Analysis, Facts, Parts, Pictures, Shown, Table, cells
from wugd.presentation.grammars import grammar_picture, weight_table

_TEMPLATE_KEYS = ("ngrams", "max", "attested")

Entry = Mapping[str, str | bool]
"""A constraint's keys, without its weight."""


class Stage(Message):
    trials: int
    errors: int
    """Since the stage before."""
    constraints: int
    correlation: float | None = None
    """Pearson's r between penalties and ratings, if there are ratings."""


class InductionResult(Analysis):
    weights: dict[str, float]
    """The grammar's own constraints, and then the new ones in the order of their making."""
    framework: str
    """The one that the weights are for, as the grammar says: `hg` for alternations."""
    converged: bool | None = None
    """For alternations: whether the last pass through the data had no error."""
    curve: list[Stage]
    grammar: str
    """The grammar file's text."""
    warnings: list[str]
    saved: str | None = None
    """The name and version that it was saved as."""

    @property
    def model(self) -> Model:
        return Model.parse(self.grammar, self.saved or "induced")

    def summary(self) -> str:
        trials = cells.plural(self.curve[-1].trials if self.curve else 0, "trial")
        return f"{cells.plural(self._induced(), 'constraint')} after {trials}."

    def present(self) -> Parts:
        induced = self._induced()
        heaviest = sorted(induced, key=lambda name: -induced[name])[:_SHOWN]
        yield Table("All weights", weight_table(self.weights).records)
        yield weight_table({name: induced[name] for name in heaviest})
        shown: Shown = {
            "Trials": "trials",
            "Errors": "errors",
            "Constraints": "constraints",
        }
        yield Table(
            "Stages", self.curve[-_SHOWN:], shown | {"r": ("correlation", cells.decimals(3))}
        )
        some = f", of which {_SHOWN} are shown" * (len(induced) > _SHOWN)
        count = f"{len(induced):,}{some}"
        yield Facts({"Constraints": count, "Error-free": self.converged, "Saved as": self.saved})

    def illustrate(self) -> Pictures:
        yield from grammar_picture(self._induced(), "maxent", 0)

    def _induced(self) -> dict[str, float]:
        return {name: weight for name, weight in self.weights.items() if not is_length(name)}


def weighted(grammar: Grammar, weights: Mapping[str, float]) -> Grammar:
    """As a Harmonic Grammar with these weights. Its comments stay, and any lexicon goes."""
    import tomlkit

    file = tomlkit.parse(plain_text(grammar))
    file["framework"] = "hg"
    file.pop("ranking", None)
    constraints = file.setdefault("constraints", tomlkit.table())
    written = constraints.unwrap()
    entries: dict[str, dict[str, object]] = {}
    for name, entry in written.items():
        keys = {"rule": entry} if isinstance(entry, str) else entry
        keys = keys if isinstance(keys, dict) else {}
        own = [it for it in weights if it.startswith(f"{name}[") and it not in written]
        if name in weights or not (own or "ngrams" in keys):
            entries[name] = keys
            continue
        # A template has one weight for all that it stands for, so each becomes a rule.
        del constraints[name]
        shared = {key: it for key, it in keys.items() if key not in _TEMPLATE_KEYS}
        for it in own:
            inside = it[len(name) + 1 : -1]
            rule = f"*{inside}" if "ngrams" in keys else f"{keys.get('rule', name)}[{inside}]"
            entries[it] = shared | {"rule": rule}
    copies: dict[str, dict[str, float]] = {}
    for name in grammar.constraints:
        general, _, morpheme = name.removesuffix(">").rpartition("<")
        if name not in entries and name.endswith(">") and general in entries:
            copies.setdefault(general, {})[morpheme] = weights[name]
        elif name != USE_LISTED:
            entries.setdefault(name, {})
    for name, keys in entries.items():
        indexed = {"indexed": copies[name]} if name in copies else {}
        constraints[name] = tomlkit.inline_table()
        constraints[name].update(keys | indexed | {"weight": weights.get(name, 0.0)})
    return Grammar(tomlkit.dumps(file), grammar.name)


def plain_text(grammar: Grammar) -> str:
    """As strict readers of TOML want it."""
    return grammar.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def check_lengths(lists: Iterable[tuple[Forms, Sequence[Sequence[str]]]]) -> None:
    """Each list comes with its forms in parts, and all must have as many."""
    first = None
    for forms, parted in lists:
        for row, parts in enumerate(parted):
            if len(parts) != len(first := first or parts):
                place = f"{forms.name}: line {forms.lines[row]}" if forms.lines else forms.name
                raise InvalidInput(
                    f"{place}: '{' '.join(parts):.60}' has {len(parts)} parts, "
                    f"but '{' '.join(first):.60}' has {len(first)}; all need the same number"
                )


_SHOWN = 30
