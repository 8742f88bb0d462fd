"""What the learner of alternations may be told, and what is fixed for every language."""

from pydantic import Field

from wugd.messages import Message

# Contexts, each with what multiplies σ for it. L2 is the second segment to the left of an edit,
# LV2 the second vowel, LC1 an adjacent consonant, LE2 the word's second segment, and LA1 any
# segment. The core adds their mirror images.
TEMPLATES = {
    "": 9.0,
    "L1": 1.7,
    **dict.fromkeys(["L2", "L3"], 1.1),
    **dict.fromkeys(["LV1", "LV2", "LV3"], 1.6),
    "LA1": 2.2,
    **dict.fromkeys(["L1 L2", "L1 R1"], 1.3),
    **dict.fromkeys(["LV1 LV2", "LC1 LV1", "LC1 LV2", "LV1 R1"], 1.2),
    **dict.fromkeys(["L1 L2 L3", "L1 L2 R1", "L1 L2 L3 L4", "L1 L2 R1 R2"], 5.5),
    "LE1 LE2 LE3": 4.0,
}

# `Settings` in the core's induce/alternations says what each means.
FIXED: dict[str, object] = {
    "combinations": 10,
    "tolerance": 3.0,
    "scales": (1.0, 2.2, 0.7, 0.75),
    "templates": list(TEMPLATES.items()),
    "values": 2,
    "generalise": (True,) * 4,
    "outputs": True,
    "rounds": [(0.05, 1, 8), (0.15, 2, 8), (0.35, 3, 8), (0.6, 5, 8), (0.9, 8, 12), (1.0, 8, 15)],
    "min_gain": 0.005,
    "least_for_pairs": 10.0,
    "value_share": 0.9,
    "pair_share": 0.7,
    "rival_share": 0.65,
    "family_share": 0.1,
}
SIGMAS = [0.1, 0.15]
# With fewer pairs, so tight a prior would leave even a rule without exceptions in doubt.
_FEW_PAIRS = 1000
# With fewer constraints to share the weight, each needs more of it.
_USUAL_CONSTRAINTS = 1000


class AlternationSettings(Message):
    max_constraints: int = Field(_USUAL_CONSTRAINTS, ge=1, le=20_000)
    """Stop at this many constraints. With 100, the grammar is easier to read."""
    max_changes: int = Field(500, ge=1, le=10_000)
    """Keep this many of the most frequent changes."""
    sigma: float | None = Field(None, ge=0.01, le=100)
    """The Gaussian prior's standard deviation. By default, held-out words choose it."""
    tokens: bool = False
    """Count a pair as often as its frequency says. By default each base counts once, and
    frequencies only share it among its forms."""
    listed: bool = False
    """Store each base's most frequent form, so that known words keep theirs."""

    def for_core(self, pairs: int) -> dict[str, object]:
        own = self.model_dump(include={"max_changes", "tokens"})
        # One is *NewChange.
        own["max_constraints"] = self.max_constraints - 1
        lack = max(1, _FEW_PAIRS / pairs) * max(1, _USUAL_CONSTRAINTS / self.max_constraints)
        usual = [round(it * lack**0.25, 2) for it in SIGMAS]
        return FIXED | own | {"sigmas": [self.sigma] if self.sigma else usual}
