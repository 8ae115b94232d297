"""Write the synthetic sample sessions. Every run gives the same bytes."""

import argparse
from pathlib import Path

from scripts.samples import data_analysis, incident
from scripts.samples.agents import (
    claude_code,
    claude_stream,
    codex,
    copilot_cli,
    gemini_cli,
    openclaw,
    opencode,
    pi,
    qwen_code,
)
from scripts.samples.formats import (
    ai_sdk_model,
    ai_sdk_ui,
    atif,
    bedrock_converse,
    gemini_contents,
    langchain_run,
    openai_responses,
    pydantic_ai_run,
)

SAMPLES = (
    claude_code,
    incident,
    data_analysis,
    codex,
    gemini_cli,
    gemini_contents,
    opencode,
    pi,
    qwen_code,
    copilot_cli,
    openclaw,
    openai_responses,
    pydantic_ai_run,
    ai_sdk_model,
    ai_sdk_ui,
    langchain_run,
    claude_stream,
    bedrock_converse,
    atif,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parent.parent / "sample_sessions"
    parser.add_argument("out_dir", nargs="?", type=Path, default=default, metavar="OUT_DIR")
    out_dir = parser.parse_args().out_dir
    out_dir.mkdir(parents=True, exist_ok=True)
    for sample in SAMPLES:
        (out_dir / sample.FILE_NAME).write_bytes(sample.build().encode())
        print(out_dir / sample.FILE_NAME)


if __name__ == "__main__":
    main()
