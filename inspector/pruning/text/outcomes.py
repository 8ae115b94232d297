"""Tells how a call turned out, and whether its command left something behind."""

import re
from collections.abc import Iterator

from inspector.model.part import Action, Kind, Part, ToolUse
from inspector.pruning.text.checks import only_looks
from inspector.pruning.text.command_gist import steps_of
from inspector.pruning.text.error_lines import is_failed_check

COMMAND_CHARS = 2000
# Their status is 1 when they find no match, or find a difference.
_ASKING = re.compile(r"(?:git |xargs (?:-\S+ )*)?(?:[efpz]?grep|rg|ag|ack|diff|cmp)\b")
_LASTING = re.compile(
    r"(?:^|[;&|…] ?)(?:sudo )?(?:rm|mv|git (?:commit|push|merge|rebase|reset|revert|restore|switch"
    r"|checkout|cherry-pick|stash|tag|rm|mv)|gh \w+ (?:create|merge|close|edit|comment)"
    r"|\w+ (?:install|uninstall|publish|deploy))(?![\w-])"
)
_STATUS = re.compile(r"(?:code|status)\W{1,3}(\d+)", re.IGNORECASE)
_COMPLAINT = re.compile(r"^(?:[efpz]?grep|rg|diff|cmp|ls|cat|sed|\S*sh|fatal)\b\S*: ", re.MULTILINE)
_OPENING_CHARS = 400


def has_failed(result: Part) -> bool:
    """Whether a result tells of a failure. A search that found nothing has not failed."""
    tool = result.tool
    is_command = tool is not None and tool.action is Action.RUN
    command = tool.target[:COMMAND_CHARS] if tool and is_command else ""
    if result.kind is Kind.ERROR and not _is_an_answer(command, result.text):
        return True
    return is_failed_check(command, result.text)


def _is_an_answer(command: str, output: str) -> bool:
    """Whether a command's status of 1 can only have come from a search or a comparison."""
    status = _STATUS.search(output[:_OPENING_CHARS]) or _STATUS.search(output[-_OPENING_CHARS:])
    if not status or status[1] != "1" or _COMPLAINT.search(output):
        return False
    # A pipeline has the status of its last step, and a list that of its last pipeline to run.
    deciding: list[str] = []
    for separator, words in steps_of(command):
        earlier = deciding[:-1] if separator == "|" else deciding if separator == "&&" else []
        deciding = [*earlier, " ".join(words)]
    others = [step for step in deciding if not _ASKING.match(step)]
    return len(others) < len(deciding) and all(map(is_a_look, others))


def is_a_look(command: str) -> bool:
    return all(only_looks(words) for _, words in steps_of(command))


def has_lasting_effect(command: str) -> bool:
    """Whether it does what must not be done twice unknowingly, such as a commit or a removal."""
    return _LASTING.search(command) is not None


def removed_files(tool: ToolUse) -> Iterator[str]:
    if tool.action is Action.RUN and "rm " in tool.target:
        for _, words in steps_of(tool.target[:COMMAND_CHARS]):
            if "rm" in words[: 2 if words[0] == "git" else 1] and "--cached" not in words:
                yield from (word.strip("'\"") for word in words[words.index("rm") + 1 :])
