import numpy as np
import pytest
from small_tableaux import make
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM


@pytest.fixture
def binary():
    def build(seed, inputs=40, weights=(1.0, 0.5, 0.8), tokens=20):
        """Two-candidate tableaux, and the same data as a logistic regression."""
        rng = np.random.default_rng(seed)
        marks = rng.integers(0, 3, (inputs, 2, len(weights)))
        design = marks[:, 1] - marks[:, 0]
        first = rng.binomial(tokens, 1 / (1 + np.exp(-design @ weights)))
        counts = np.column_stack([first, tokens - first])
        return make(marks, counts), GLM(counts, design, Binomial())

    return build
