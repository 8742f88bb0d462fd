"""What was learned from pairs: the changes, where they are reliable, and the exceptions."""

from collections import defaultdict
from collections.abc import Sequence
from math import sqrt

from wugd import _core
from wugd.messages import Message
from wugd.operations.learned import Learned
from wugd.presentation import Facts, Parts, Pictures, Shown, Table, Text, cells
from wugd.presentation.grammars import grammar_picture
from wugd.presentation.parts import Column

_SHOWN = 20
_ISLANDS = 3
_FEWEST_HITS = 3
_Z_75 = 0.6745


class LearnedChange(Message):
    rule: str
    """As in the grammar's `gen.rewrite`."""
    count: float
    """The bases that undergo it. With 0, it is put together from the parts of other changes."""
    share: float
    """Of all the bases."""
    scope: float
    """The bases that it could apply to."""
    examples: list[str]


class Island(Message):
    """A context in which an edit is more reliable than it is in general."""

    edit: str
    rule: str
    hits: float
    scope: float
    reliability: float
    confidence: float
    """The reliability's lower 75% confidence limit (Albright & Hayes 2003)."""


class AlternationConstraint(Message):
    name: str
    """Its rule. With `*` it penalises what it matches, and without it favours."""
    weight: float
    importance: float
    """Its part of the harmony by which the attested forms beat the average candidate."""


class IrregularPair(Message):
    line: int
    input: str
    output: str
    probability: float = 0.0
    """Of this output, without any stored forms."""
    expected: str | None = None
    """The change that the grammar prefers."""


class LearnAlternationsResult(Learned):
    constraints: list[str]
    """The most important first."""
    details: list[AlternationConstraint]
    changes: list[LearnedChange]
    """The most frequent first."""
    islands: list[Island]
    exceptions: list[IrregularPair]
    """The pairs that the grammar does not prefer, the least probable first."""
    unaligned: list[IrregularPair]
    """The pairs whose forms have too little in common to show a change."""
    accuracy: float | None = None
    """How often a held-out base's likeliest output is attested. It needs 30 bases."""
    held_out: int
    bases: int
    sigma: float
    log_likelihood: float
    grammar: str
    """The grammar file's text."""
    warnings: list[str] = []
    saved: str | None = None
    """The name and version that it was saved as."""

    def summary(self) -> str:
        changes = cells.plural(sum(it.count > 0 for it in self.changes), "change")
        found = f"{changes} and {cells.plural(self.constraints, 'constraint')}"
        found += f", learned from {cells.plural(self.bases, 'base')}."
        if self.accuracy is None:
            return found
        return f"{found} Of {self.held_out:,} held-out bases, {self.accuracy:.1%} were right."

    def present(self) -> Parts:
        count, share = cells.decimals(0), cells.decimals(3)
        shown: Shown = {"Change": "rule", "Bases": ("count", count), "Share": ("share", share)}
        shown["Examples"] = ("examples", lambda them: ", ".join(them[:2]))
        yield from _first("Changes", [it for it in self.changes if it.count], shown)
        shown = {"Constraint": "name", "Weight": ("weight", share)}
        shown["Importance"] = ("importance", cells.decimals(1))
        yield from _first("Constraints", self.details, shown)
        shown = {"Island of reliability": "rule", "Hits": ("hits", count)}
        shown |= {"Scope": ("scope", count), "Confidence": ("confidence", share)}
        yield from _first("Islands", self.islands, shown)
        shown = {"Exception": "input", "Form": "output", "Probability": ("probability", share)}
        yield from _first("Exceptions", self.exceptions, shown | {"Expected": "expected"})
        shown = {"Not aligned": "input", "Form": "output", "Line": "line"}
        yield from _first("Not aligned", self.unaligned, shown)
        yield Facts(
            {"Sigma": self.sigma, "Log likelihood": self.log_likelihood, "Saved as": self.saved}
        )

    def illustrate(self) -> Pictures:
        weights = {it.name: it.weight for it in self.details[:_SHOWN]}
        yield from grammar_picture(weights, "maxent", 0)


def _first(title: str, records: Sequence[Message], shown: Shown) -> Parts:
    """People see the first rows, and files get them all."""
    if len(records) > _SHOWN:
        yield Table(title, records)
        hidden = [{f"_{key}": it for key, it in vars(row).items()} for row in records[:_SHOWN]]
        yield Table(title, hidden, {heading: _of_hidden(it) for heading, it in shown.items()})
        yield Text(f"The first {_SHOWN} of {len(records):,}; --json has them all.")
    elif records:
        yield Table(title, records, shown)


def _of_hidden(column: Column) -> Column:
    if isinstance(column, tuple):
        return f"_{column[0]}", column[1]
    return f"_{column}"


def islands_of(
    constraints: "list[_core._LearnedConstraint]", changes: list[LearnedChange]
) -> list[Island]:
    """Each edit's most reliable contexts, among those that a constraint favours it in."""
    hits, scopes = defaultdict[str, float](float), defaultdict[str, float](float)
    for change in changes:
        for edit in change.rule.split(" ; "):
            edit = edit.partition(" / ")[0]
            hits[edit] += change.count
            scopes[edit] = max(scopes[edit], change.scope)
    found: dict[str, list[Island]] = {edit: [] for edit in hits}
    for it in constraints:
        edit, own = it["edit"] or "", it["hits"]
        if edit in found and it["weight"] > 0 and own >= _FEWEST_HITS:
            scope = it["scope"]
            confidence = _lower_limit(own, scope)
            if confidence > hits[edit] / max(scopes[edit], 1.0):
                figures = {"hits": own, "scope": scope, "reliability": own / scope}
                found[edit].append(
                    Island(edit=edit, rule=it["rule"], confidence=confidence, **figures)
                )
    ranked = (sorted(own, key=lambda it: -it.confidence) for own in found.values())
    return [island for own in ranked for island in own[:_ISLANDS]]


def _lower_limit(hits: float, scope: float) -> float:
    """Mikheev's (1997), with the normal quantile in place of Student's."""
    smoothed = min(1.0, (hits + 0.5) / (scope + 1))
    return smoothed - _Z_75 * sqrt(smoothed * (1 - smoothed) / scope)
