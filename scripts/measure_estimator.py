"""Predicts each recorded request from the usage before it, and prints the error by format.

python -m scripts.measure_estimator FILE...
"""

import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from inspector.engine.opened_file import weigh_file
from inspector.errors import InspectorError
from inspector.tokens.weights import Weights, weigh_on

DISTANCES = (1, 50)


def errors(weights: Weights) -> Iterator[tuple[int, float]]:
    """For each distance in requests, the error of each prediction as a share of the truth."""
    usage = weights.session.usage
    for known in range(1, len(usage)):
        blind = weigh_on(weights.scales, replace(weights.session, usage=usage[:known]))
        for distance in DISTANCES:
            for truth in usage[known + distance - 1 : known + distance]:
                predicted = blind.overhead + sum(blind.tokens[: truth.before])
                yield distance, abs(predicted / truth.prompt_tokens - 1)


def main() -> None:
    found: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for path in map(Path, sys.argv[1:]):
        try:
            weights = weigh_file(path)
        except InspectorError as error:
            print(error, file=sys.stderr)
            continue
        for distance, share in errors(weights):
            found[weights.session.format][distance].append(share)
    columns = "count | median | 90th percentile"
    print(f"| Format | Next request: {columns} | 50 requests on: {columns} |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, by_distance in sorted(found.items()):
        cells = [name]
        for shares in (sorted(by_distance[distance]) for distance in DISTANCES):
            figures = (statistics.median(shares), shares[len(shares) * 9 // 10]) if shares else ()
            cells += [f"{len(shares):,}", *([f"{share:.2%}" for share in figures] or ["-", "-"])]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
