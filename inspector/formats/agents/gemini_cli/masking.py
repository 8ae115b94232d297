"""Shortens old tool output as Gemini CLI does ahead of its next request.

It masks what lies beyond the newest 50,000 tokens of output, and then collapses old output in a
history that is still large. What it has shortened before is in the file as such.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from inspector.formats.dialects.gemini_parts import GeminiParts
from inspector.jsonfile.values import dumps
from inspector.model.part import OUTPUT_KINDS, Part, Shortened

_PROTECTED_TOKENS, _LEAST_MASKED_TOKENS, _CHARS_PER_TOKEN = 50_000, 30_000, 4
_NEVER_MASKED = ("activate_skill", "ask_user", "enter_plan_mode", "exit_plan_mode")
_MASK_TAG = "<tool_output_masked"
# The tags, and the path of the file to which the agent moves the output.
_MASK_TOKENS, _MASK_CHARS = 75, 250
_PREVIEW_CHARS, _PREVIEW_LINES = 250, 10
_SHELL_SECTION = re.compile(
    r"^(Output|Error|Exit Code|Signal|Background PIDs|Process Group PGID): ", re.MULTILINE
)
_LARGE_HISTORY_BYTES, _SPARED_READS_BYTES, _COLLAPSED_BYTES = 256 * 1024, 64 * 1024, 2048
_COLLAPSE_TOKENS, _COLLAPSE_BYTES = 20, 100
_SPARED_TURNS = 3
_NO_MEDIA_TOKENS = 11
_READS = re.compile(
    r".*read_(?:files?|many_files|resource)|get_internal_docs|read_mcp_resource|(?:rip_)?grep|glob"
    r"|search_file_content|find_files"
)


def shorten_old_output(gemini: GeminiParts) -> None:
    live = [part for part in gemini.builder.parts if part.live]
    results: dict[int | None, Part] = {}
    for part in live:
        if part.kind in OUTPUT_KINDS:
            results.setdefault(part.call, part)
    # The results of one response make one turn.
    by_turn = groupby(results.values(), lambda part: gemini.builder.parts[part.call or 0].response)
    turns = [list(turn) for _, turn in by_turn]
    if not turns:
        return
    earlier = turns[:-1] if live[-1].kind in OUTPUT_KINDS else turns
    masks = _masks(gemini, [part for turn in earlier for part in turn])
    for index, shortened in (masks | _collapses(live, turns, masks)).items():
        gemini.builder.revise(index, shortened=shortened)


def _name(part: Part) -> str:
    return part.tool.name if part.tool else ""


def _masks(gemini: GeminiParts, results: Sequence[Part]) -> dict[int, Shortened]:
    seen, old = 0, []
    for part in reversed(results):
        if _name(part) not in _NEVER_MASKED and _MASK_TAG not in part.text:
            tokens = (len(_name(part)) + len(dumps(gemini.response_of(part)))) // _CHARS_PER_TOKEN
            if (seen := seen + tokens) > _PROTECTED_TOKENS:
                old.append((part, tokens))
    if sum(tokens for _, tokens in old) < _LEAST_MASKED_TOKENS:
        return {}
    previews = ((part, _preview(gemini, part)) for part, _ in old)
    return {
        part.index: Shortened(preview, _MASK_TOKENS)
        for part, preview in previews
        if len(preview) + _MASK_CHARS < len(part.text)
    }


def _preview(gemini: GeminiParts, part: Part) -> str:
    response = gemini.response_of(part)
    if _name(part) == "run_shell_command" and response == {"output": part.text}:
        opening, *sections = _SHELL_SECTION.split(part.text)
        pieces = [_ends_of(opening.strip())] if opening.strip() else []
        for name, text in zip(sections[::2], sections[1::2], strict=True):
            pieces.append(f"{name}: {_ends_of(text.strip()) if name == 'Output' else text.strip()}")
        return "\n".join(pieces)
    text = dumps(response, indent=True)
    return f"{text[:_PREVIEW_CHARS]}\n... [TRUNCATED] ...\n{text[-_PREVIEW_CHARS:]}"


def _ends_of(text: str) -> str:
    lines = text.split("\n")
    if (omitted := len(lines) - 2 * _PREVIEW_LINES) <= 0:
        return text
    gap = f"\n... [{omitted} lines omitted] ...\n"
    return "\n".join((*lines[:_PREVIEW_LINES], gap, *lines[-_PREVIEW_LINES:]))


def _collapses(
    live: Sequence[Part], turns: Sequence[Sequence[Part]], masks: dict[int, Shortened]
) -> dict[int, Shortened]:
    def sent(part: Part) -> bytes:
        return (masks[part.index].text if part.index in masks else part.text).encode(
            errors="replace"
        )

    def size(part: Part) -> int:
        if part.media:
            return len(part.media.base64)
        if part.kind in OUTPUT_KINDS:
            text = sent(part)
            escapes = sum(map(text.count, (b"\n", b"\t", b'"', b"\\")))
            return len(text) + escapes + _MASK_CHARS * (part.index in masks)
        return 0 if part.tool else len(sent(part))

    if sum(map(size, live)) < _LARGE_HISTORY_BYTES:
        return {}
    room = _SPARED_READS_BYTES
    spared_from = turns[-_SPARED_TURNS][0].index if len(turns) > _SPARED_TURNS else 0
    collapsed = {
        part.index: Shortened("", _NO_MEDIA_TOKENS)
        for part in live
        if part.index < spared_from and part.response is None and part.media and part.media.content
    }
    for turn in reversed(turns[:-_SPARED_TURNS]):
        reads = {part.index for part in turn if _READS.fullmatch(_name(part).lower())}
        room -= sum(map(size, turn)) if reads else 0
        for part in turn:
            is_spared = room >= 0 and part.index in reads
            if not is_spared and len(text := sent(part)) > _COLLAPSED_BYTES + _COLLAPSE_BYTES:
                start = text[:_COLLAPSED_BYTES].decode(errors="ignore")
                collapsed[part.index] = Shortened(start, _COLLAPSE_TOKENS)
    return collapsed
