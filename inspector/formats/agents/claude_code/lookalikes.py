"""Tells the logs of other agents that borrow Claude Code's records, but link them differently."""

import re
from collections import Counter

from inspector.formats.agents.claude_code.chain import Chain
from inspector.formats.agents.claude_code.envelope import MESSAGE_TYPES
from inspector.jsonfile.values import as_text
from inspector.model.part import Presence

# Claude Code's own ids are bare.
_IFLOW_ID = re.compile(r"session-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FEWEST_WITHOUT_PARENT = 4
_DEAD = (Presence.ABANDONED, Presence.STRANDED)


def doubt_about(chain: Chain) -> str | None:
    """A clause that says what the log looks like, if Claude Code cannot have written it."""
    if not chain.live:
        return None
    if _IFLOW_ID.fullmatch(as_text(chain.records[chain.live[-1]].get("sessionId"))):
        return "it looks like a log of iFlow CLI, which is not supported"
    live = _messages(chain, chain.live)
    dead = [at for at in chain.aside if chain.presence_off_chain(at) in _DEAD]
    lost = _messages(chain, dead)
    if len(lost) <= len(live):
        return None
    total = len(live) + len(lost)
    parentless = sum(not chain.records[at].get("parentUuid") for at in (*live, *lost))
    if parentless >= _FEWEST_WITHOUT_PARENT and parentless * 2 > total:
        cause = "most have no parent"
    elif _are_mostly_strays(chain, dead, total):
        cause = "its replies do not follow each other, as in iFlow CLI's logs"
    else:
        return None
    return (
        "it looks like another agent's log in Claude Code's layout: "
        f"only {len(live):,} of its {total:,} messages would be sent, since {cause}"
    )


def _messages(chain: Chain, positions: list[int]) -> list[int]:
    return [at for at in positions if chain.envelopes[at].type in MESSAGE_TYPES]


def _are_mostly_strays(chain: Chain, dead: list[int], total: int) -> bool:
    """Whether most messages lie on dead branches that open with a reply.

    A rewind leaves a branch that opens with a prompt. A session that was resumed while it still ran
    leaves one that opens with a reply, so the largest is not held against the log.
    """
    openers: dict[str, int] = {}
    sizes: Counter[str] = Counter()
    for position in dead:
        record = chain.records[position]
        opener = openers[record["uuid"]] = openers.get(as_text(record.get("parentUuid")), position)
        is_stray = chain.presence_off_chain(opener) is Presence.ABANDONED
        if is_stray and chain.response_ids[opener] and record["type"] in MESSAGE_TYPES:
            sizes[chain.response_ids[opener]] += 1
    largest = max(sizes.values(), default=0)
    return len(sizes) > 1 and (sizes.total() - largest) * 2 >= total - largest
