"""Drives Copilot CLI in the sandbox. The job gives `arguments`, `window` and `variables`."""

from tests.agents.harness.chat_mock import respond
from tests.agents.harness.sandbox import PROMPT

__all__ = ["PACKAGES", "respond", "run"]

PACKAGES = {"copilot": "@github/copilot@1.0.102"}


def run(box):
    command = [
        box.packages / "copilot/node_modules/@github/copilot-linux-x64/copilot",
        *("--no-auto-update", *box.job["arguments"], "-p", box.job.get("prompt", PROMPT)),
    ]
    environment = {
        "COPILOT_PROVIDER_BASE_URL": f"{box.url}/v1",
        "COPILOT_MODEL": box.job.get("model", "gpt-4.1"),
        "COPILOT_OFFLINE": "true",
        # The program unpacks itself there, which takes seconds.
        "XDG_CACHE_HOME": str(box.packages / "copilot/cache"),
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(box.job.get("window", 1_000_000)),
    }
    return box.run(command, environment | box.job.get("variables", {}))
