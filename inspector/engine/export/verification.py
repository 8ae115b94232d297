"""Reads a copy back and holds it against the preview."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from inspector.analysis.faults.structure import find_faults, part_near
from inspector.engine.export.copy_file import CopyFile
from inspector.errors import InspectorError
from inspector.formats.registry import read_session
from inspector.jsonfile.document import ReadOptions
from inspector.model.faults import Fault, FaultKind
from inspector.model.labels import counted
from inspector.model.overlay import Insertion
from inspector.model.part import Kind, Part
from inspector.model.progress import Progress
from inspector.model.session import Session
from inspector.pruning.choices.redactions import MARK, Scrubber
from inspector.pruning.plan import Plan
from inspector.tokens.weights import weigh_again


def previewed_content(
    plan: Plan, repointed: Mapping[int, str] | None = None
) -> list[tuple[str, str]]:
    """The role and text of each part of the copy, in order."""
    content: list[tuple[str, str]] = []
    for item in plan.in_order():
        if isinstance(item, Insertion):
            content.append(("user", item.text))
        elif (text := plan.text_of(item)) is not None:
            content.append((item.role, repointed.get(item.index, text) if repointed else text))
    return content


def verify_copy(
    plan: Plan, file: CopyFile, progress: Progress, repointed: Mapping[int, str]
) -> tuple[Session, list[str]]:
    """Reads the copy back, and gives it with a sentence for each check that it passed.

    `repointed` holds the results whose paths lead to the copy's own files, by index.
    """
    options = ReadOptions(format=plan.session.format, conversation=plan.session.conversation)
    previewed = previewed_content(plan, repointed)
    try:
        copy = file.read(options, (text for _, text in previewed), progress)
    except InspectorError as error:
        reason = f"the copy does not read back: {error}"
        raise InspectorError(f"Nothing was written, because {reason}.") from error
    held = hold_against_plan(plan, copy, previewed, "Nothing was written")
    pinned = sum(part.index in plan.cascade.pinned for part in held)
    tokens = weigh_again(plan.cascade.weights, copy, progress).total
    agreement = (
        "as previewed" if tokens == plan.tokens_after else f"previewed as {plan.tokens_after:,}"
    )
    kept = f"{pinned:,} pinned and {len(held) - pinned:,}" if pinned else f"{len(held):,}"
    but = (
        f", but {len(repointed):,} now name the copy's own files or subagents" if repointed else ""
    )
    return copy, [
        f"Read back: all {counted(len(previewed), 'message')} match the preview{but}.",
        f"{kept} protected messages survive word for word.",
        "No new structural fault, such as a call parted from its result.",
        f"The copy counts {tokens:,} tokens, {agreement}.",
    ]


def hold_against_plan(
    plan: Plan, copy: Session, previewed: list[tuple[str, str]], outcome: str
) -> list[Part]:
    """Refuses a copy that differs from the preview, has a new fault or changes what is locked.

    It gives the locked parts that it found whole. A refusal starts with `outcome`.
    """
    refusal = f"{outcome}, because the copy"
    found = [(part.role, part.text) for part in copy.live]
    for position, (expected, actual) in enumerate(zip_longest(previewed, found), 1):
        if expected != actual:
            raise InspectorError(f"{refusal} differs from the preview at its message {position}.")
    inherited = Counter(_fault_key(plan.session, fault) for fault in _refused(plan.session))
    for fault in _refused(copy):
        inherited[_fault_key(copy, fault)] -= 1
        if inherited[_fault_key(copy, fault)] < 0:
            raise InspectorError(f"{refusal} would have a new fault: {fault.description}.")
    locked = [plan.session.parts[index] for index in plan.cascade.locks]
    voided = [p for p in locked if p.kind is Kind.REASONING and plan.text_of(p) is None]
    held = [p for p in locked if p is not plan.replaced_note and p not in voided]
    if any(plan.text_of(part) != part.text for part in held):
        raise InspectorError(f"{refusal} would change pinned or protected content.")
    return held


def verify_conversion(copy: Session, data: bytes, name: str) -> str:
    converted = read_session(data, ReadOptions(format=name))
    if faults := _refused(converted):
        raise InspectorError(
            f"Nothing was written, because once converted {faults[0].description}."
        )
    texts = {part.text for part in converted.live}
    spoken = (part for part in copy.live if part.kind in (Kind.USER, Kind.ASSISTANT, Kind.SUMMARY))
    if lost := next((part for part in spoken if part.text not in texts), None):
        raise InspectorError(f"Nothing was written, because converting would lose #{lost.number}.")
    return f"As {converted.format_title}, it holds every prompt and reply and has no fault."


def verify_redaction(plan: Plan, copy: Session, data: bytes, redacted: Sequence[str]) -> str:
    """Refuses a copy with a redacted value in its text, or in a field that no reader shows."""
    refusal = "Nothing was written, because a redacted value is still in"
    retrieval = plan.cascade.retrieval if plan.note else None
    texts = "\0".join(part.text for part in copy.live)
    scrubber = Scrubber(redacted)
    if retrieval and scrubber.holds(retrieval.instruction):
        raise InspectorError(f"{refusal} the retrieval command; export without an archive.")
    is_in_bytes = any(form.encode(errors="surrogatepass") in data for form in scrubber.forms)
    if is_in_bytes or any(map(scrubber.holds, texts.split(MARK))):
        raise InspectorError(f"{refusal} the copy.")
    return f"No redacted value is left in the copy ({len(redacted):,} looked for)."


def _refused(session: Session) -> list[Fault]:
    """What a provider would refuse, with what the reader found in blocks that are no parts."""
    in_blocks = (FaultKind.EMPTY_BLOCK, FaultKind.DANGLING_CITATION)
    return [*find_faults(session), *(f for f in session.file_faults if f.kind in in_blocks)]


def _fault_key(session: Session, fault: Fault) -> tuple[str, str]:
    tool = part_near(session, fault).tool
    return fault.kind, tool.call_id if tool else ""
