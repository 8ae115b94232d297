"""Fits the ranking of evidence and names on plain histories, and scores it.

    python -m scripts.fit_ranking HISTORIES --write    fits on every project, and saves that
    python -m scripts.fit_ranking HISTORIES            prints the tables of docs/recall.md

Each project is scored by a fit that left it out. HISTORIES holds PROJECT/NAME.json.gz files.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from inspector.model.layers import Layer
from inspector.model.part import Kind, Part
from inspector.pruning.need import coefficients
from inspector.pruning.need.coefficients import Columns, Floats
from inspector.pruning.need.evidence import needs_of
from inspector.pruning.note.name_index import candidates_in
from inspector.pruning.presets import AGGRESSIVE
from inspector.pruning.session_choices import Choices, Strategy
from inspector.tokens.weights import Weights
from tests.recall.cases import GUTTER, Case, cases, fitting_cuts
from tests.recall.histories import strings
from tests.recall.measuring import KEPT_PERCENTS, scores_of, weighed
from tests.recall.scoring import SHARES, newest_blocks, score, summary

Fit = dict[str, dict[str, float]]

RIDGE = {"evidence": 20.0, "names": 2.0}
# The ledger can keep a name for a few tokens, so a piece gets little credit for holding one.
NAME_CREDIT = 0.1
VARIANTS = {
    "The cascade": AGGRESSIVE.choices,
    "Without the ledger": AGGRESSIVE.choices.but(ledger=False),
    **{
        f"`--strategy {strategy}`": AGGRESSIVE.choices.but(strategy=strategy)
        for strategy in (Strategy.TRIM_OLDEST, Strategy.SUMMARISE, Strategy.RETRIEVE)
    },
}


class Examples(NamedTuple):
    """What one case teaches about one ranking."""

    signs: Columns
    tokens: Floats
    need: Floats


class Unfitted(dict[str, float]):
    def __missing__(self, sign: str) -> float:
        return 0.0


def readable(parts: Iterable[Part]) -> str:
    texts = (strings(json.loads(p.text)) if p.kind is Kind.TOOL_CALL else p.text for p in parts)
    return GUTTER.sub("", "\n".join(texts))


def examples_of(case: Case) -> dict[str, Examples]:
    """Only what the cascade could cut is an example, and only what it alone holds is a need."""
    weights = weighed(case)
    session = weights.session
    recent = session.exchanges[-AGGRESSIVE.choices.protection.recent_responses :][0].start
    is_free = [
        p.index < recent and session.layers[p.index] is Layer.EVIDENCE for p in session.parts
    ]
    kept = readable(part for part in session.live if not is_free[part.index])
    return {
        "evidence": evidence_examples(case, weights, is_free, kept),
        "names": name_examples(case, weights, kept),
    }


def evidence_examples(case: Case, weights: Weights, is_free: list[bool], kept: str) -> Examples:
    session, needs = weights.session, needs_of(weights, len(weights.session.parts))
    rows = [row for row, index in enumerate(needs.pieces) if is_free[index]]
    texts = [readable(session.pair_of(session.parts[needs.pieces[row]])) for row in rows]
    need = np.zeros(len(rows))
    for items, credit in ((case.lines, 1), (case.edits, 1), (case.names, NAME_CREDIT)):
        for item in (item for item in sorted(items) if item not in kept):
            # The newest copy is enough.
            holder = next((n for n in reversed(range(len(rows))) if item in texts[n]), None)
            if holder is not None:
                need[holder] += credit / max(2, len(items))
    signs = {sign: values[rows] for sign, values in needs.columns.items()}
    return Examples(signs, needs.tokens[rows] + 1.0, need)


def name_examples(case: Case, weights: Weights, kept: str) -> Examples:
    found = candidates_in(weights.scales, weights.session)
    rows = [row for row, name in enumerate(found.names) if name not in kept]
    lost = {name for name in case.names if name not in kept}
    need = np.array([found.names[row].lstrip("/.~") in lost for row in rows]) / len(case.names)
    signs = {sign: values[rows] for sign, values in found.signs.items()}
    return Examples(signs, found.costs[rows].astype(float), need)


def poisson_fit(examples: Sequence[Examples], ridge: float) -> dict[str, float]:
    """Regresses need for each token on the signs, by Newton's method.

    Each case gets a level of its own, since only the order within one session matters.
    """
    examples = [each for each in examples if each.need.any()]
    names = list(examples[0].signs)
    signs = np.vstack([np.column_stack([each.signs[n] for n in names]) for each in examples])
    tokens = np.concatenate([each.tokens for each in examples])
    need = np.concatenate([each.need for each in examples])
    sizes = [len(each.need) for each in examples]
    starts = np.cumsum([0, *sizes[:-1]])
    totals, spread = np.add.reduceat(need, starts), signs.std(axis=0) + 1e-9
    signs = (signs - signs.mean(axis=0)) / spread
    fitted = np.zeros(len(names))
    for _ in range(100):
        expected = tokens * np.exp(signs @ fitted)
        expected *= np.repeat(totals / np.add.reduceat(expected, starts), sizes)
        weighted = signs * expected[:, None]
        sums = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ signs - (sums / totals[:, None]).T @ sums
        slope = signs.T @ (need - expected) - ridge * fitted
        step = np.linalg.solve(curvature + ridge * np.eye(len(names)), slope)
        fitted += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-5:
            break
    return dict(zip(names, np.round(fitted / spread, 3).tolist(), strict=True))


def fit(examples: Sequence[Mapping[str, Examples]]) -> Fit:
    return {key: poisson_fit([each[key] for each in examples], RIDGE[key]) for key in RIDGE}


def examples_by_project(folder: Path) -> dict[str, list[dict[str, Examples]]]:
    found = defaultdict(list)
    with patch.object(coefficients, "coefficients", lambda: defaultdict(Unfitted)):
        for case in cases(folder, fitting_cuts):
            found[case.project].append(examples_of(case))
    return found


def held_out_rows(
    scored: Sequence[Case], fits: Mapping[str, Fit], variants: Mapping[str, Choices]
) -> Iterator[tuple[int, str, dict[str, float]]]:
    """`fits` go by the project that each left out."""
    scores = defaultdict(list)
    for case in scored:
        weights = weighed(case)
        with patch.object(coefficients, "coefficients", lambda case=case: fits[case.project]):
            for title, choices in variants.items():
                for percent, each in scores_of(case, weights, choices).items():
                    scores[percent, title].append(each)
    for percent in KEPT_PERCENTS:
        yield from ((percent, title, summary(scores[percent, title])) for title in variants)
        baseline = [score(case, newest_blocks(case, percent)) for case in scored]
        yield percent, "The newest blocks that fit", summary(baseline)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("histories", type=Path)
    parser.add_argument("--write", action="store_true", help="fit on all projects and save that")
    arguments = parser.parse_args()
    examples = examples_by_project(arguments.histories)

    def fit_without(left_out: str | None) -> Fit:
        return fit([x for project, each in examples.items() if project != left_out for x in each])

    if arguments.write:
        coefficients.FILE.write_text(json.dumps(fit_without(None), indent=1) + "\n")
        return
    fits, scored = {name: fit_without(name) for name in examples}, list(cases(arguments.histories))
    print(f"{len(scored)} cases from {len(fits)} projects\n")
    print("| | keep |", " | ".join(SHARES), "| largest note | broken |")
    for percent, title, row in held_out_rows(scored, fits, VARIANTS):
        cells = [title, f"{percent}%", *(f"{row[key]:.1f}" for key in SHARES)]
        print("|", " | ".join(cells), f"| {row['note']:,} | {row['broken']} |")


if __name__ == "__main__":
    main()
