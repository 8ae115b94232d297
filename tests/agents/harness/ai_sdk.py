"""Has the Vercel AI SDK write sessions and judge ours. Its model is a mock inside the process."""

import json
import subprocess
from pathlib import Path

PACKAGES = {"ai": "ai@7.1.5"}

_SCRIPT = Path(__file__).with_name("ai_sdk.mjs")


def ask(packages, **job):
    """The script runs from the package's folder, which is where Node looks for `ai`."""
    done = subprocess.run(
        ["node", "--input-type=module", "--eval", _SCRIPT.read_text()],
        input=json.dumps(job),
        cwd=packages / "ai",
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout)
