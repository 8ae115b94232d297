"""Holds a Chat Completions request against the session that an agent resumed."""

import json
import re

from inspector.model.part import OUTPUT_KINDS, Kind
from tests.agents.harness.chat_mock import sent_content
from tests.agents.harness.sandbox import PROMPT

_TIME = re.compile(r"^<current_datetime>.*</current_datetime>\n\n")


def assert_request_holds(request, session):
    """The request is the live parts and the new prompt, apart from the agent's own additions."""
    expected = [
        ("tool" if part.kind in OUTPUT_KINDS else part.role, _value(part))
        for part in session.live
        if not _is_reminder(part.text)
    ]
    *sent, (_, prompt) = [pair for pair in sent_content(request) if not _is_reminder(pair[1])]
    assert PROMPT in prompt
    assert [(r, _TIME.sub("", v) if r == "user" else v) for r, v in sent] == expected


def _value(part):
    return json.loads(part.text) if part.kind is Kind.TOOL_CALL else part.text


def _is_reminder(value):
    return isinstance(value, str) and value.startswith("<system-reminder>")
