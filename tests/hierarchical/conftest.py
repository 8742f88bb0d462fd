import numpy as np
import pandas as pd
import pytest
import wugd

GRAMMAR = """wugd = 1
[segments]
S = "a b d e i k n p t u"
[gen]
frame = "_+X"
allomorphs.X = "na ne"
[constraints]
NoE = "*e / _ #"
AfterI = "*a / i S + n _"
"""


@pytest.fixture(scope="session")
def grammar():
    return wugd.Grammar(GRAMMAR)


@pytest.fixture
def trials():
    """Sixteen people answer 24 words. Older ones avoid -ne more."""
    random = np.random.default_rng(7)
    words = [f"{c}{v}{f}" for c in "bdkn" for v in "ai" for f in "pkt"]
    p, i = np.repeat(np.arange(16), 24), np.tile(np.arange(24), 16)
    age, has_i = random.integers(20, 70, 16)[p], np.array(["i" in it for it in words])[i]
    lead = 1 + random.normal(size=16)[p] + 0.04 * (age - 45) - 2 * has_i + random.normal(size=24)[i]
    lead += random.logistic(size=len(p))
    table = {"participant": [f"p{it}" for it in p], "input": np.take(words, i), "age": age}
    table |= {"group": np.where(p % 2, "town", "village"), "choice": np.where(lead > 0, "na", "ne")}
    return pd.DataFrame(table | {"score": np.digitize(lead, [-2, 0, 1, 3]) + 1})
