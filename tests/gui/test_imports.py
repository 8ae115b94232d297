"""The window knows little of the core. The import contracts in pyproject.toml hold the rest."""

import grimp

MOST_CORE_MODULES = 40


def test_the_window_imports_few_core_modules():
    graph = grimp.build_graph("inspector", cache_dir=None)
    window = {"inspector.gui", *graph.find_descendants("inspector.gui")}
    core = set().union(*map(graph.find_modules_directly_imported_by, window)) - window
    assert "inspector.engine" in core
    assert len(core) <= MOST_CORE_MODULES, sorted(core)
