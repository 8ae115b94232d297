"""The reports of subagents and background tasks that still have something to tell."""

import math
import re
from collections.abc import Iterator, Mapping

from inspector.analysis.losses.lost_item import LossKind, Lost
from inspector.analysis.losses.remains import MOST_OF_IT, Remains, turns_since
from inspector.analysis.losses.titles import about_call, headline_of, in_part, says_it_is_done
from inspector.model.layers import Layer
from inspector.model.part import Action, Kind, Part, Purpose
from inspector.model.session import Session

_LEAST_REPORT_CHARS = 1500
"""A shorter one mostly says that a task has started or ended."""
_LEAST_SENT_CHARS = 3000
"""For what ends no task, such as a teammate's message or the user's own command."""
_NOTICE_CHARS = 200
_TASK_ID = re.compile(r"[\w-]*\d[\w-]*")
# Work whose result is in the files, and look-ups that are soon made again.
_CHORE = re.compile(
    r"\W*(?:(?:phase|step|task|wave|batch) \d|(?:implement|(?:re)?write|fix|add|create|build|update"
    r"|upgrade|migrate|refactor|remove|rename|apply|commit|execute|run|find|locate|read|list|get"
    r"|fetch|search|check|verify|validate)\b(?! (?:why|out|bugs|(?:the )?(?:root )?cause)\b))",
    re.IGNORECASE,
)
_CHANGES_MADE = re.compile(
    r"\b(?:changes (?:made|applied)|files (?:modified|created)|summary of (?:all |the )?changes"
    r"|what (?:I|was) (?:changed|done))\W*$",
    re.IGNORECASE | re.MULTILINE,
)
_JUDGEMENT = re.compile(r"\b(?:review|research|audit|investigat|design|compar)", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]{1,80}+\.[a-z]{1,5}\b(?![.(]\w|\()")
_READ_CHARS = 30_000
_RESPONSES_IN_HAND = 20
_TURNS_TO_AGE = 8
_OUTDATED_SHARE = 0.25


def lost_reports(remains: Remains) -> list[Lost]:
    """The reports that a copy loses, the weightiest first: judgements, long, lately received.

    Once the agent has moved on, a chore's report has served, and so has one that was acted on.
    """
    session = remains.session
    served_before = _served_before(session)
    last_changes = {
        re.split(r"[/\\]", path)[-1]: part.index
        for part in session.live
        if part.tool
        for path in part.tool.changed_files
    }

    def has_served(lost: Lost) -> bool:
        is_chore = _is_chore(lost.text, lost.part)
        return lost.part.index < served_before and bool(
            is_chore or _is_outdated(lost.part, last_changes, session)
        )

    def weight_of(lost: Lost) -> float:
        chars = sum(len(part.text) for part in lost.messages if _is_report(part))
        lateness = lost.part.index / len(session.parts)
        return math.log(chars) + lateness + bool(_JUDGEMENT.search(lost.text))

    telling = (lost for lost in _long_reports(remains) if not has_served(lost))
    return sorted(telling, key=weight_of, reverse=True)


def _served_before(session: Session) -> int:
    """The index of the last answer, or of where the latest work begins if that is later."""
    answers = (part.index for part in session.live if session.layers[part.index] is Layer.ANSWER)
    earlier = session.responses[:-_RESPONSES_IN_HAND]
    return max(max(answers, default=0), earlier[-1][0].index if earlier else 0)


def _long_reports(remains: Remains) -> Iterator[Lost]:
    session = remains.session
    notices = " ".join(p.text[:_NOTICE_CHARS] for p in session.live if p.purpose is Purpose.REPORT)
    errands = _errands_in(session)
    for group in session.pairs_of(filter(_is_report, remains.cut_parts)):
        report, tool = [part for part in group if _is_report(part)], group[0].tool
        chars = sum(len(part.text) for part in report)
        if chars < _LEAST_REPORT_CHARS or (share := remains.share_of(report)) >= MOST_OF_IT:
            continue
        if tool and not _TASK_ID.fullmatch(tool.target):
            what, about = "A subagent's report", about_call(group[0], session)
        elif tool and tool.target in notices:
            # It fetches the report that the task's notification holds too.
            continue
        elif tool or report[0].steps:
            tasks = [*(step.item for step in report[0].steps), tool.target if tool else ""]
            errand = next((errands[task] for task in tasks if task in errands), None)
            what = "A background task's report"
            about = about_call(errand, session) if errand else headline_of(report[0].text)
        elif chars >= _LEAST_SENT_CHARS:
            what, about = "A report that was sent to the agent", headline_of(report[0].text)
        else:
            continue
        yield Lost(LossKind.REPORT, about, report[0], in_part(what, share), group)


def _errands_in(session: Session) -> dict[str, Part]:
    """By a background task's id, the call that gave a subagent that task."""
    return {
        step.item: session.pair_of(part)[0]
        for part in reversed(session.live)
        if part.tool and part.tool.action is Action.SUBAGENT
        for step in part.steps
        if step.item and part.tool.target and step.item not in part.tool.target
    }


def _is_report(part: Part) -> bool:
    is_subagents = part.tool is not None and part.tool.action is Action.SUBAGENT
    return part.purpose is Purpose.REPORT or (is_subagents and part.kind is Kind.TOOL_RESULT)


def _is_chore(errand: str, report: Part) -> bool:
    if _CHORE.match(errand) or says_it_is_done(errand):
        return True
    return not _JUDGEMENT.search(errand) and bool(_CHANGES_MADE.search(report.text, 0, _READ_CHARS))


def _is_outdated(report: Part, last_changes: Mapping[str, int], session: Session) -> bool:
    """Whether it is about files that were changed after it: largely, or at all if it is old."""
    named = _FILE_NAME.findall(report.text, 0, _READ_CHARS)
    changed = sum(last_changes.get(name, -1) > report.index for name in named)
    is_old = turns_since(report, session) >= _TURNS_TO_AGE
    return changed > (0 if is_old else len(named) * _OUTDATED_SHARE)
