"""MaxEnt in plain NumPy and SciPy, as an independent answer."""

from dataclasses import dataclass

import numpy as np
import wugd
from scipy import optimize, special


@dataclass
class Case:
    """Per tableau: marks by parse, each parse's output and multiplicity, and output frequencies."""

    tableaux: list[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]

    @classmethod
    def random(
        cls, seed, inputs, candidates, constraints, *, density=0.5, marks="small", hidden=False
    ):
        rng = np.random.default_rng(seed)
        weights = rng.gamma(2, 0.4, constraints) / (300 if marks == "large" else 1)
        tableaux = []
        for _ in range(inputs):
            shape = (rng.integers(1, candidates + 1), constraints)
            counts = {
                "small": rng.integers(1, 4, shape),
                "large": rng.integers(1, 1000, shape),
                "signed": rng.normal(0.5, 1, shape),
            }[marks] * (rng.random(shape) < density)
            starts = rng.random(shape[0] - 1) < 0.5 if hidden else np.ones(shape[0] - 1, int)
            outputs = np.concatenate([[0], np.cumsum(starts)]).astype(int)
            multiplicities = rng.integers(1, 4, shape[0]) if hidden else np.ones(shape[0])
            shares = np.bincount(outputs, special.softmax(-counts @ weights))
            frequencies = rng.multinomial(rng.integers(1, 30), shares / shares.sum())
            tableaux.append((counts.astype(float), outputs, multiplicities, frequencies))
        return cls(tableaux)

    @property
    def width(self):
        return self.tableaux[0][0].shape[1]

    def for_wugd(self):
        marks, outputs, multiplicities, frequencies = zip(*self.tableaux, strict=True)
        table, names = np.concatenate(marks), [f"C{k}" for k in range(self.width)]
        return wugd.Tableaux(
            {
                "constraints": names,
                "short_names": names,
                "inputs": [f"in{i}" for i in range(len(marks))],
                "outputs_per_input": list(map(len, frequencies)),
                "outputs": [f"out{j}" for row in frequencies for j in range(len(row))],
                "frequencies": np.concatenate(frequencies).tolist(),
                "parses_per_output": np.concatenate(list(map(np.bincount, outputs))).tolist(),
                "parses": [""] * len(table),
                "multiplicities": np.concatenate(multiplicities).tolist(),
                "marks_per_parse": np.count_nonzero(table, axis=1).tolist(),
                "mark_constraints": np.nonzero(table)[1].tolist(),
                "mark_counts": table[table != 0].tolist(),
            }
        )

    def objective(self, weights, mu=0.0, sigma=np.inf):
        value, gradient = (((weights - mu) / sigma) ** 2).sum() / 2, (weights - mu) / sigma**2
        for marks, outputs, multiplicities, frequencies in self.tableaux:
            harmonies = np.log(multiplicities) - marks @ weights
            logs = harmonies - np.logaddexp.reduce(harmonies)
            by_output = np.logaddexp.reduceat(logs, np.flatnonzero(np.diff(outputs, prepend=-1)))
            observed = frequencies[outputs] * np.exp(logs - by_output[outputs])
            value -= frequencies @ by_output
            gradient = gradient + (observed - frequencies.sum() * np.exp(logs)) @ marks
        return value, gradient

    def minimum(self, mu, sigma, floor):
        options = {"ftol": 1e-15, "gtol": 1e-10, "maxiter": 5000, "maxcor": 30}
        bounds = [(floor, None)] * self.width
        start = np.zeros(self.width)
        return optimize.minimize(
            self.objective, start, (mu, sigma), "L-BFGS-B", True, bounds=bounds, options=options
        )

    def is_separable(self, floor):
        """Whether some direction of growth helps an observed output and hurts none."""
        pairs = np.concatenate(
            [marks - marks[j] for marks, _, _, seen in self.tableaux for j in np.flatnonzero(seen)]
        )
        bounds = (-1 if floor is None else 0, 1)
        return (
            optimize.linprog(-pairs.sum(0), -pairs, np.zeros(len(pairs)), bounds=bounds).fun < -1e-7
        )
