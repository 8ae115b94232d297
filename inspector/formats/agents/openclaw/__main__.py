"""Prints a transcript from OpenClaw's database, which the agent has no command for."""

import argparse
import sqlite3
import sys
from pathlib import Path

from inspector.errors import InspectorError
from inspector.formats.agents.openclaw.database import transcript

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("id")
    arguments = parser.parse_args()
    try:
        sys.stdout.buffer.writelines(transcript(arguments.database, arguments.id))
    except (sqlite3.Error, InspectorError) as error:
        sys.exit(f"{arguments.database}: {error}")
