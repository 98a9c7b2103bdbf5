"""Fits the weights of the coupling ranking, and prints features/coupling/weights.py. Needs numpy.

python benchmarks/coupling_fit.py REPOSITORY... > weights.py
"""

import sys
from pathlib import Path

import numpy as np
from borrowed import borrowed
from coupling_holdout import hold_out

from swarmhooks.features.coupling.ranking import LIKELY

HEADER = '''"""Two logistic models over the signals, as printed by benchmarks/coupling_fit.py.

The first ranks. The second saw only likely partners, where it is better calibrated, and decides on warnings.
"""

WEIGHTS: dict[str, tuple[float, float]] = {'''
QUERIES_PER_CUT = 250


def examples(repository: Path):
    """(signals, share of queries answered, weight), with every cut weighing the same."""
    for skip in (0, 200, 400):
        holdout = hold_out(repository, skip=skip)
        paths = holdout.coupling.repository.paths
        for path, answers in holdout.queries.items():
            signals = holdout.coupling.signals(path)
            weight = len(answers) * QUERIES_PER_CUT / holdout.size
            for file in signals.candidates():
                yield (
                    signals.of(file),
                    sum(paths[file] in answer for answer in answers) / len(answers),
                    weight,
                )


def predict(values, weights):
    return 1 / (1 + np.exp(-values @ weights))


def fit(values, shares, counts, prior, stiffness):
    """Newton's method, with the weights pulled towards `prior`."""
    weights = prior.copy()
    for _ in range(10):
        guess = predict(values, weights)
        slope = values.T @ (counts * (guess - shares)) + stiffness * (weights - prior)
        curve = (values.T * (counts * guess * (1 - guess))) @ values + stiffness * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return weights


def main() -> None:
    rows = []
    for path in sys.argv[1:]:
        with borrowed(Path(path)) as clone:
            rows += examples(clone)
    signals, shares, counts = zip(*rows, strict=True)
    values = np.array([list(row.values()) for row in signals], dtype=float)
    shares, counts = np.array(shares), np.array(counts)
    ranking = fit(values, shares, counts, np.zeros(values.shape[1]), stiffness=5)
    likely = predict(values, ranking) >= LIKELY
    warning = fit(values[likely], shares[likely], counts[likely], ranking, stiffness=15)
    print(HEADER)
    for name, first, second in zip(signals[0], ranking, warning, strict=True):
        print(f'    "{name}": ({first:.3f}, {second:.3f}),')
    print("}")


if __name__ == "__main__":
    main()
