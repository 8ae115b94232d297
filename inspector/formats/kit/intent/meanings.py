"""Says what the parts of a session mean, alike for every format, once all of them are read.

What a reader has already set, from its format's own flags, stays. Nothing here depends on a later
turn, so the parts are just as true of a session that is cut short.
"""

import re
from itertools import islice
from typing import Any

from msgspec import structs

from inspector.formats.kit.intent.authorship import purpose_of
from inspector.formats.kit.intent.decisions import approves_plan, is_refusal, quotes_user
from inspector.formats.kit.intent.gutters import has_numbers_of_its_own
from inspector.formats.kit.intent.work_steps import Steps, steps_of_injected, steps_of_result
from inspector.model.overlay import is_trail_line
from inspector.model.part import (
    OUTPUT_KINDS,
    Action,
    Kind,
    Move,
    Part,
    Preamble,
    Purpose,
    ToolUse,
    Work,
    WorkStep,
)

_TOPIC = re.compile(
    r"\s*+(?:Base directory for this skill: (?P<skill_folder>[^\n]++)"
    r"|<skill>\s*+<name>(?P<skill>[^<\n]++)|<skill(?:_content)? name=\"(?P<named_skill>[^\"\n]++)"
    r"|# AGENTS\.md instructions[^\n]*+|<environment_details>|<session_context>)"
)
_PREAMBLE = re.compile(
    r"\s*+(?:(?P<TOOLS><apps_instructions>)|(?P<SKILLS><(?:skills|plugins)_instructions>)"
    r"|(?P<MEMORY># AGENTS\.md instructions|<user_instructions>))"
)
_SKILL_FOLLOWS = "Launching skill: "
_SKILL_MISSING = re.compile(r"\[pruned:|\[Old tool result|[^\n]{0,100}(?:already loaded|unchanged)")
_DOCUMENT = re.compile(r"#+ |`|---\n|(?s:.{1000})")
_SLASH_COMMAND = re.compile(r"\s*+<command-(?:message|name)>")
_MEDIA_FOLLOWS = re.compile(r"screenshot|\bimage|\bPDF|See file ", re.IGNORECASE)
_LONGEST_CAPTION = 300
_MOST_ATTACHMENTS = 20
_REMINDER = re.compile(r"\n<system-reminder>\n.*\n</system-reminder>\s*", re.DOTALL)
_PLAN_FILE = re.compile(r"(?:\A|[/\\])(?:plans[/\\][^/\\]+|plan)\.md\Z", re.IGNORECASE)
_PLAN_IN_CALL = re.compile(r'"(?:plan|response)":\s*+"[^"]|<response>')
_PLAN_IN_RESULT = "## Approved Plan"
_PLAN_IN_REPLY = "<proposed_plan>"
_GO_AHEAD = re.compile(r"(?:please )?implement (?:the|this) (following )?plan\b", re.IGNORECASE)
_NEW_PLAN = (WorkStep(Work.PLAN, Move.OPENS),)
_MORE_PLAN = (WorkStep(Work.PLAN, Move.AMENDS),)


def add_meanings(parts: list[Part]) -> None:
    """Replaces each part of which there is something to say."""
    # History lies between the live parts, and is no neighbour of theirs.
    readers = {True: _Meanings(parts), False: _Meanings(parts)}
    for part in parts:
        readers[part.live].read(part)


class _Meanings:
    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.previous: Part | None = None
        self.is_after_summary = False
        self.awaited_skills: list[str] = []
        self.plan_writes: list[int] = []
        self.proposal: int | None = None

    def read(self, part: Part) -> None:
        if part.kind in OUTPUT_KINDS:
            if part.tool:
                self._result(part, part.tool)
        elif part.response is not None:
            self._models_part(part)
        elif part.kind is Kind.INJECTED or (part.kind is Kind.USER and self._is_skill_text(part)):
            self._injected(part)
        elif part.kind is Kind.USER:
            self._prompt(part)
        elif part.kind is Kind.SUMMARY:
            self.is_after_summary = True
        elif part.kind is Kind.MEDIA and part.tool is None and self._tool_sent_media(part):
            self._set(part.index, purpose=Purpose.REPORT)
        if (part.fixed or part.kind is Kind.SYSTEM) and (found := _PREAMBLE.match(part.text)):
            self._set(part.index, preamble=Preamble[found.lastgroup or ""])
        self.previous = self.parts[part.index]

    def _set(self, index: int, **changes: Any) -> Part:
        self.parts[index] = structs.replace(self.parts[index], **changes)
        return self.parts[index]

    def _models_part(self, part: Part) -> None:
        self.is_after_summary = False
        self.awaited_skills.clear()
        if part.kind is Kind.ASSISTANT and _PLAN_IN_REPLY in part.text:
            self.proposal = part.index

    def _prompt(self, part: Part) -> None:
        self.is_after_summary = False
        if go_ahead := _GO_AHEAD.match(part.text):
            if go_ahead[1] or "\n#" in part.text:
                self._set(part.index, steps=(WorkStep(Work.PLAN, Move.CLOSES),))
            elif self.proposal is not None:
                self._set(self.proposal, steps=_NEW_PLAN)

    def _result(self, part: Part, tool: ToolUse) -> None:
        if is_refusal(part):
            part = self._set(part.index, refused=True)
        if part.response is None and quotes_user(part, tool.action):
            part = self._set(part.index, quotes_user=True)
        if chars := _reminder_chars(part.text):
            part = self._set(part.index, reminder_chars=chars)
        if part.call is None:
            return
        call, ran = self.parts[part.call], part.kind is Kind.TOOL_RESULT and not part.refused
        gutter = None if tool.action is Action.WRITE else tool.gutter
        if gutter and has_numbers_of_its_own(part.text, gutter, call.text):
            part = self._set(part.index, tool=structs.replace(tool, gutter=None))
        if tool.action is Action.SKILL and ran and not _SKILL_MISSING.match(part.text):
            # A file may be read in several ranges, none of which is a copy of another.
            topic = f"skill {call.text if tool.paths else tool.target}"
            self._set(call.index, topic=topic)
            if part.text.startswith(_SKILL_FOLLOWS):
                self.awaited_skills.append(topic)
        elif tool.action is Action.WRITE and ran:
            self._note_plan_file(call, tool)
        elif tool.action is Action.PLAN and approves_plan(part):
            self._set(part.index, steps=self._plan_steps(call, part))
        elif steps := steps_of_result(call, tool, part):
            self._set(part.index, steps=steps)

    def _note_plan_file(self, call: Part, tool: ToolUse) -> None:
        if any(_PLAN_FILE.search(path[-_LONGEST_CAPTION:]) for path in tool.paths):
            last = self.parts[self.plan_writes[-1]].tool if self.plan_writes else None
            if tool.replaces_files or (last and last.paths != tool.paths):
                self.plan_writes.clear()
            self.plan_writes.append(call.index)

    def _plan_steps(self, call: Part, approval: Part) -> Steps:
        """Opens an approved plan. If neither call nor result holds it, its file's writes do."""
        writes, self.plan_writes = self.plan_writes, []
        if _PLAN_IN_CALL.search(call.text) or _PLAN_IN_RESULT in approval.text or not writes:
            return _NEW_PLAN
        first = self.parts[writes[0]].tool
        is_new = first is not None and (
            first.replaces_files or "*** Add File" in self.parts[writes[0]].text
        )
        for index in writes:
            self._set(index, steps=_NEW_PLAN if is_new and index == writes[0] else _MORE_PLAN)
        return _MORE_PLAN

    def _is_skill_text(self, part: Part) -> bool:
        """Whether it is a document in the message that launches a skill, flagged or not."""
        if not self.awaited_skills or not (previous := self.previous):
            return False
        is_beside = previous.message_id == part.message_id
        return is_beside and _DOCUMENT.match(part.text) is not None

    def _injected(self, part: Part) -> None:
        purpose = Purpose.TRAIL if is_trail_line(part.text) else part.purpose
        topic = _topic_of(part.text)
        if purpose is None:
            purpose = purpose_of(part.text)
            is_bare = not part.fixed and not part.text.lstrip().startswith(("<", "[", "("))
            if self.awaited_skills and is_bare:
                purpose, launched = Purpose.INSTRUCTIONS, self.awaited_skills.pop(0)
                topic = topic or launched
            elif is_bare and not topic and self._follows_slash_command():
                purpose = Purpose.ATTACHMENT
        elif purpose is Purpose.ATTACHMENT and self.is_after_summary:
            # After compacting, an agent attaches the files that it was working on.
            purpose = Purpose.NOTICE
        if purpose is Purpose.TODO:
            topic = "to-do list"
        steps = steps_of_injected(part.text, purpose)
        self._set(part.index, kind=Kind.INJECTED, purpose=purpose, topic=topic, steps=steps)

    def _follows_slash_command(self) -> bool:
        previous = self.previous
        return bool(previous and previous.kind is Kind.USER and _SLASH_COMMAND.match(previous.text))

    def _tool_sent_media(self, media: Part) -> bool:
        """Whether it is an image that a result announced but could not hold itself."""
        if not (previous := self.previous) or self._precedes_prompt(media):
            return False
        if previous.kind is Kind.MEDIA:
            return previous.purpose is Purpose.REPORT
        is_caption = previous.kind is Kind.TOOL_RESULT and len(previous.text) <= _LONGEST_CAPTION
        name = previous.tool.name if previous.tool else ""
        return is_caption and _MEDIA_FOLLOWS.search(f"{name} {previous.text}") is not None

    def _precedes_prompt(self, media: Part) -> bool:
        """Whether the user's own words follow it in its message."""
        later = (self.parts[at] for at in range(media.index + 1, len(self.parts)))
        said = next((p for p in islice(later, _MOST_ATTACHMENTS) if not p.media), media)
        return said.kind is Kind.USER and said.message_id == media.message_id


def _topic_of(injected: str) -> str:
    if not (found := _TOPIC.match(injected)):
        return ""
    return f"skill {found[found.lastgroup]}" if found.lastgroup else found[0].strip()


def _reminder_chars(output: str) -> int:
    if "</system-reminder>" not in output[-30:]:
        return 0
    start = output.rfind("\n<system-reminder>")
    return len(output) - start if start >= 0 and _REMINDER.fullmatch(output, start) else 0
