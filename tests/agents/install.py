"""Installs the pinned agents and libraries from npm: python -m tests.agents.install FOLDER"""

import importlib
import subprocess
import sys
from pathlib import Path

CONSUMERS = ("claude", "codex", "gemini", "opencode", "pi", "qwen", "copilot", "openclaw", "ai_sdk")


def install(folder):
    modules = [importlib.import_module(f"tests.agents.harness.{name}") for name in CONSUMERS]
    for name, package in {n: p for module in modules for n, p in module.PACKAGES.items()}.items():
        stamp = folder / name / "installed.txt"
        if not stamp.exists() or stamp.read_text() != package:
            print(f"Installing {package}", flush=True)
            flags = ["--no-fund", "--no-audit", "--ignore-scripts", "--silent"]
            subprocess.run(
                ["npm", "install", "--prefix", folder / name, *flags, package], check=True
            )
            stamp.write_text(package)


if __name__ == "__main__":
    install(Path(sys.argv[1]))
