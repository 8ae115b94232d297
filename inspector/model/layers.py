"""What each part is to the conversation, which decides how long it outlasts the others."""

from collections.abc import Sequence
from enum import StrEnum

from inspector.model.conversation import Exchange, closing_words
from inspector.model.part import Kind, Part, Purpose


class Layer(StrEnum):
    USER = "user"
    """Prompts, attachments, answers to questions, refusals and feedback on plans."""
    OPEN_WORK = "open_work"
    """The newest plan and to-do list, and running tasks."""
    INSTRUCTIONS = "instructions"
    """The newest copy of each loaded skill and injected rule, and the agent's own summary."""
    ANSWER = "answer"
    """A reply that hands the conversation back to the user."""
    TRAIL = "trail"
    EVIDENCE = "evidence"
    """Calls and results, reports, notices, reasoning, and narration between calls."""


def layers_in(parts: Sequence[Part], exchanges: Sequence[Exchange]) -> tuple[Layer, ...]:
    """By part index. A call and its results share a layer."""
    layers = [Layer.EVIDENCE] * len(parts)
    asked = {part.call for part in parts if part.quotes_user or part.refused} - {None}
    for exchange in exchanges:
        for part in closing_words(exchange.parts):
            layers[part.index] = Layer.ANSWER
        for part in exchange.parts:
            is_attachment = part.kind is Kind.MEDIA and part.tool is None
            if part.is_users_words or part.call in asked or is_attachment:
                layers[part.index] = Layer.USER
            elif part.purpose is Purpose.TRAIL:
                layers[part.index] = Layer.TRAIL
            elif part.purpose is Purpose.INSTRUCTIONS or part.kind is Kind.SUMMARY:
                layers[part.index] = Layer.INSTRUCTIONS
    return tuple(layers)
