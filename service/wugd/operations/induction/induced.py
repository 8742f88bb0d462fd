"""What the methods of induction give, and how their constraints join a grammar file."""

from collections.abc import Mapping

from wugd.frameworks import Framework
from wugd.grammar import Grammar
from wugd.messages import Message
from wugd.models import Model

Entry = Mapping[str, str | bool]
"""A constraint's keys, without its weight."""


class Stage(Message):
    trials: int
    errors: int
    """Since the stage before."""
    constraints: int
    correlation: float | None = None
    """Pearson's r between penalties and ratings, if there are ratings."""


class InductionResult(Message):
    weights: dict[str, float]
    """The grammar's own constraints, and then the new ones in the order of their making."""
    framework: str
    """The one in which the grammar is to be read: `hg` for alternations."""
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
        framework = Framework.checked({"framework": self.framework})
        name = self.saved or "induced"
        return Model(Grammar(self.grammar, name), self.weights, name=name, framework=framework)


def weighted(grammar: Grammar, entries: Mapping[str, Entry], weights: Mapping[str, float]) -> str:
    """The grammar's text with more constraints, and with all their weights. Its comments stay."""
    if grammar.constraints:
        import tomlkit

        file = tomlkit.parse(plain_text(grammar))
        constraints = file.setdefault("constraints", {})
        for name, entry in constraints.unwrap().items():
            if name in weights:
                constraints[name] = tomlkit.inline_table()
                constraints[name].update({"rule": entry} if isinstance(entry, str) else entry)
                constraints[name]["weight"] = weights[name]
        grammar = Grammar(tomlkit.dumps(file), grammar.name)
    return grammar.extended(
        {name: {**it, "weight": weights[name]} for name, it in entries.items()}
    ).text


def plain_text(grammar: Grammar) -> str:
    """As strict readers of TOML want it."""
    return grammar.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
