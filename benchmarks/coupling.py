"""How often the coupling ranking is right about commits it has not seen, beside two baselines.

python benchmarks/coupling.py REPOSITORY...
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import mean

from borrowed import borrowed
from coupling_holdout import Holdout, hold_out

from swarmhooks.features.coupling.repository import Repository

COLUMNS = ("top three", "plain counts", "recent counts", "warn precision", "warn coverage")
HALF_LIFE_COMMITS = 200


def by_counts(repository: Repository, path: str, half_life: float) -> set[str]:
    own = repository.ids.get(path)
    counts = Counter()
    for position in () if own is None else repository.changes[own]:
        for file in repository.alive.intersection(repository.commits[position].files) - {own}:
            counts[repository.paths[file]] += 0.5 ** (repository.age(position) / half_life)
    return {name for name, _ in counts.most_common(3)}


def measure(holdout: Holdout) -> list[float | None]:
    """The figures of COLUMNS. Precision counts each warned partner, and is None without any."""
    hits, right, warned, covered = [0, 0, 0], 0, 0, 0
    repository = holdout.coupling.repository
    for path, answers in holdout.queries.items():
        partners = holdout.coupling.partners(path)
        guesses = (
            {partner.path for partner in partners[:3]},
            by_counts(repository, path, float("inf")),
            by_counts(repository, path, HALF_LIFE_COMMITS),
        )
        strong = {partner.path for partner in partners if partner.warn}
        for answer in answers:
            hits = [count + bool(guess & answer) for count, guess in zip(hits, guesses, strict=True)]
            right += len(strong & answer)
            warned += len(strong)
            covered += bool(strong)
    return [
        *(count / holdout.size for count in hits),
        right / warned if warned else None,
        covered / holdout.size,
    ]


def print_row(name: str, queries: int, figures: list[float | None]) -> None:
    cells = ("none" if figure is None else f"{figure:.1%}" for figure in figures)
    print(f"| {name} | {queries} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200, help="how many to hold out")
    parser.add_argument("--skip", type=int, default=0, help="end the held-out commits this many before HEAD")
    parser.add_argument("--new-files", action="store_true", help="also ask about files created after the cut")
    options = parser.parse_args()
    print(f"| repository | queries | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 2)}")
    rows, queries = [], 0
    for repository in options.repositories:
        with borrowed(repository) as clone:
            holdout = hold_out(clone, options.commits, options.skip, options.new_files)
            if not holdout.size:
                print(f"| {repository} | 0 |")
                continue
            rows.append(measure(holdout))
        queries += holdout.size
        print_row(str(repository), holdout.size, rows[-1])
    columns = ([figure for figure in column if figure is not None] for column in zip(*rows, strict=True))
    print_row("mean", queries, [mean(column) if column else None for column in columns])


if __name__ == "__main__":
    main()
