"""The summary's story: all that the user said and did, and what the agent said to them."""

import re
from collections.abc import Iterator, Sequence

from inspector.model.labels import gist, one_line
from inspector.model.layers import Layer
from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part, Purpose
from inspector.pruning.note.entries import NoteEntry, Section
from inspector.pruning.note.findings import Topic, findings_of
from inspector.pruning.note.summary.facts import Fact, Lead, Stretch, code, naming, quoting
from inspector.pruning.note.summary.quotations import asks, ending_of, leans_on, passage_around

_LONGEST_QUESTION_CHARS = 6000
_TELLING_REMARK_CHARS = 160
_MOST_DECISIONS = 12
_INTENTION = re.compile(r"(?:Now|Next|First|Let me|Let['’]s|I['’](?:ll|m)|I will)\b")
_CALL_IN_TEXT = re.compile(r"```|<\w+[=>]")


def dialogue_of(stretch: Stretch) -> Iterator[Fact]:
    """The facts that tell the dialogue of a stretch, in no order."""
    yield from _decisions(stretch)
    answers = (p.index for p in reversed(stretch.live) if stretch.is_answer(p))
    answered = next(answers, -1)
    since: list[Part] = []
    for part in stretch.live:
        if not _is_users_move(stretch, part):
            since.append(part)
            continue
        yield from _users_side(stretch, part)
        # An image or an interruption does not part a reply from what it replies to.
        if part.is_users_words:
            yield from _agents_side(stretch, since, part, answered)
            since = []
    yield from _agents_side(stretch, since, None, answered)


def answer_fact(at: int, label: str, text: str, reply: str, lead: Lead = Lead.ANSWER) -> Fact:
    """Something that the agent said to the user, who replied with `reply` or not at all."""
    ending = ending_of(text, reply)
    shorter = quoting(label, ending) if ending else None
    is_needed = bool(reply) and leans_on(reply, text)
    return Fact(at, lead, quoting(label, text), shorter, naming(label, text), is_needed)


def _is_users_move(stretch: Stretch, part: Part) -> bool:
    if part.kind is Kind.MEDIA:
        return part.tool is None and stretch.session.layers[part.index] is Layer.USER
    is_spoken = part.is_users_words and bool(part.text.strip())
    return is_spoken or part.refused or part.purpose is Purpose.INTERRUPTION


def _users_side(stretch: Stretch, part: Part) -> Iterator[Fact]:
    if part not in stretch:
        if _stays_between(stretch, part) and part.kind is Kind.USER:
            text = f"{Lead.IN_PLACE} after this note: a message of the user's"
            yield Fact(part.index, Lead.IN_PLACE, NoteEntry(Section.SUMMARY, text))
        return
    ref, words = stretch.ref(part), part.text.strip()
    if part.kind is Kind.MEDIA:
        entry = NoteEntry(Section.SUMMARY, f"{Lead.USER} attached{ref}: {one_line(words, 200)}")
    elif part.purpose is Purpose.INTERRUPTION:
        entry = NoteEntry(Section.SUMMARY, f"{Lead.USER} stopped the assistant here")
    elif part.tool is None:
        entry = quoting(f"{Lead.USER}{ref}", words)
    elif part.quotes_user:
        # The agent's own wording stands around the user's, and is not theirs.
        did = f"refused {stretch.call(part.tool)}" if part.refused else "replied"
        entry = quoting(f"{Lead.USER} {did}, as the tool reported it{ref}", words)
    else:
        call, ref = stretch.call(part.tool), stretch.ref(stretch.session.pair_of(part)[0])
        text = f"{Lead.USER}, or a rule of theirs, refused {call}{ref}; it did not run"
        entry = NoteEntry(Section.SUMMARY, text)
    yield Fact(part.index, Lead.USER, entry)


def _stays_between(stretch: Stretch, part: Part) -> bool:
    """Whether a part stays in place while those before and after it are summarised."""
    return part.index in stretch.in_place and stretch.first < part.index < stretch.last


def _agents_side(
    stretch: Stretch, parts: Sequence[Part], move: Part | None, answered: int
) -> Iterator[Fact]:
    """What came between two messages of the user's, or after their last.

    No answer tells of the work after the index `answered`, so more of that is quoted.
    """
    said = [part for part in parts if _words_of(part)]
    if move and move.call is not None and move.quotes_user:
        yield from _question(stretch, stretch.session.parts[move.call], move)
        said = [part for part in said if part.index != move.call]
    telling = [part for part in said if stretch.is_answer(part) or _is_telling(_words_of(part))]
    for part in said:
        words, ref = _words_of(part), stretch.ref(part)
        is_replied_to = move is not None and move.kind is Kind.USER and part is said[-1]
        reply = move.text.strip() if move and is_replied_to else ""
        if part not in stretch:
            if stretch.is_answer(part) and _stays_between(stretch, part):
                text = f"{Lead.IN_PLACE} after this note: an answer"
                yield Fact(part.index, Lead.IN_PLACE, NoteEntry(Section.SUMMARY, text))
        elif stretch.is_answer(part) or (reply and asks(words)):
            yield answer_fact(part.index, f"{Lead.ANSWER}{ref}", words, reply)
        elif _is_telling(words) and (part.index > answered or part is telling[-1]):
            label = f"{Lead.REMARKED}{_call_announced(stretch, part, words)}{ref}"
            yield Fact(part.index, Lead.REMARKED, quoting(label, words))
    for part in parts:
        if part in stretch:
            yield from _documents(stretch, part, is_current=part.index > answered)


def _words_of(part: Part) -> str:
    """What the agent says in a part. Without native tools, its words and its call are one text."""
    if part.kind is Kind.TOOL_CALL and part.tool:
        if part.tool.action is Action.FINISH:
            return part.text.strip()
        if not part.tool.call_id:
            return _CALL_IN_TEXT.split(part.text, maxsplit=1)[0].strip()
    return part.text.strip() if part.kind is Kind.ASSISTANT else ""


def _call_announced(stretch: Stretch, part: Part, words: str) -> str:
    """The clause that names the call which a remark announces.

    A remark that ends on a colon would seem to have been cut short.
    """
    response = stretch.session.response_of(part) if words.endswith(":") else ()
    tools = (p.tool for p in response if p.tool and p.index >= part.index and p in stretch)
    return next((f" and about to call {stretch.call(tool)}" for tool in tools), "")


def _is_telling(remark: str) -> bool:
    """Whether a remark between calls belongs in the summary.

    What was found out is worth telling; what comes next is told by the calls.
    """
    announces = _INTENTION.match(remark) or remark.endswith(":")
    return len(remark) >= _TELLING_REMARK_CHARS or not announces


def _question(stretch: Stretch, call: Part, reply: Part) -> Iterator[Fact]:
    """The call through which the agent asked what `reply` answers."""
    if call not in stretch or call.tool is None or call.tool.action is Action.PLAN:
        return
    label, text = f"{Lead.ASKED}{stretch.ref(call)}", call.text.strip()
    if not call.tool.call_id:
        fact = answer_fact(call.index, label, text, reply.text, Lead.ASKED)
        yield fact._replace(is_needed=True)
    elif call.tool.action is Action.QUESTION or not reply.refused:
        entry = quoting(label, text)
        shorter = entry if len(text) <= _LONGEST_QUESTION_CHARS else None
        # With its reply, so that each of several questions in one response stands by its own.
        yield Fact(reply.index, Lead.ASKED, entry, shorter, naming(label, text), is_needed=True)


def _documents(stretch: Stretch, part: Part, *, is_current: bool) -> Iterator[Fact]:
    """Reports, plans and the agent's own summaries. A report that an answer retold is named."""
    action, ref = part.tool.action if part.tool else None, stretch.ref(part)
    if part.kind is Kind.SUMMARY:
        lead, label, is_quoted = Lead.EARLIER, f"{Lead.EARLIER}{ref}", True
    elif part.kind is Kind.TOOL_CALL and action is Action.PLAN:
        lead, label, is_quoted = (
            Lead.PLAN,
            f"{Lead.PLAN} that the assistant put forward{ref}",
            False,
        )
    elif part.tool and part.kind in OUTPUT_KINDS and action is Action.SUBAGENT:
        lead, is_quoted = Lead.REPORT, is_current
        label = f"{Lead.REPORT} from {stretch.call(part.tool)}{ref}"
    elif part.purpose is Purpose.ATTACHMENT and len(part.text) >= _TELLING_REMARK_CHARS:
        lead, is_quoted = Lead.ATTACHED, is_current
        label = f"{Lead.ATTACHED} to a prompt, and starting {code(gist(part.text, 60))}{ref}"
    elif part.purpose is Purpose.REPORT:
        lead, label, is_quoted = Lead.REPORT, f"{Lead.REPORT} from a task{ref}", is_current
    else:
        return
    name = naming(label, part.text)
    if is_quoted and part.text.strip():
        yield Fact(part.index, lead, quoting(label, part.text.strip()), name)
    elif stretch.is_archived and len(part.text) >= _TELLING_REMARK_CHARS:
        yield Fact(part.index, lead, name)


def _decisions(stretch: Stretch) -> Iterator[Fact]:
    """The decisions that the agent stated. What the user decided is in their own messages."""
    found = [
        finding.passage
        for finding in findings_of(stretch.session)
        if finding.topic is Topic.DECISION
        and finding.passage.part in stretch
        and not finding.passage.part.is_users_words
    ]
    for passage in found[-_MOST_DECISIONS:]:
        if text := passage_around(passage.part.text, passage.start):
            label = f"{Lead.DECIDED}{stretch.ref(passage.part)}"
            yield Fact(passage.part.index, Lead.DECIDED, quoting(label, text))
