"""Helpers that many tests share."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

from inspector import bundled
from inspector.engine.export import export_plan, new_session_id
from inspector.engine.opened_file import weigh_file
from inspector.formats.registry import read_session
from inspector.jsonfile.document import ReadOptions
from inspector.pruning.plan import Plan, plan_for
from inspector.pruning.presets import MODERATE
from inspector.pruning.runner import run_cascade

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_sessions"
LONG_RUN = SAMPLES / "claude-code-long-run.jsonl"
MIDWAY_RULE = "Never edit the files in migrations/: they have already run in production."


sample_files = bundled.sample_files


def corpus_files(*folders):
    """Parameters for a test of real sessions; one skipped parameter without SESSION_CORPUS."""
    corpus = os.environ.get("SESSION_CORPUS")
    if not corpus:
        return [pytest.param(None, marks=pytest.mark.skip(reason="SESSION_CORPUS is not set"))]
    paths = sorted(
        path for folder in folders or ("*",) for path in Path(corpus).glob(f"{folder}/*")
    )
    assert paths, f"no sessions in {corpus}"
    return [pytest.param(path, id=path.name, marks=pytest.mark.corpus) for path in paths]


@cache
def weighed(path):
    return weigh_file(path)


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def session_of(value, **options):
    """The session in bytes, or in a value written as JSON."""
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return read_session(data, ReadOptions(**options))


def planned(weights, choices):
    return plan_for(run_cascade(weights, choices), choices.budget)


def unpruned(weights):
    return Plan(run_cascade(weights, MODERATE.choices), 0)


def exported(plan, source, folder):
    """Exports with every check of a real export, and returns the copy's path."""
    new_id = new_session_id()
    name = plan.session.source.required_name(new_id) or f"{new_id}{source.suffix}"
    return export_plan(plan, source, folder / name, new_id).path
