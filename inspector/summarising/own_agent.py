"""Names an agent that the user is logged in to, as the writer of a summary."""

from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from inspector.errors import UsageError
from inspector.store.programs import find_program
from inspector.summarising.endpoint import Endpoint

AGENT_TITLES = {"claude-code": "Claude Code", "codex": "Codex"}
_PROGRAMS = {"claude-code": "claude", "codex": "codex"}


class OwnAgent(BaseModel):
    """An installed agent. It uses its own login and model, and we see neither key nor address."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    window: int = 128_000
    """How much is sent at once, which every model of these agents holds."""

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.name not in AGENT_TITLES:
            raise UsageError(f"A summary can be asked of {' or '.join(AGENT_TITLES)}.")
        return self

    @property
    def title(self) -> str:
        return AGENT_TITLES[self.name]

    @property
    def program(self) -> str:
        return _PROGRAMS[self.name]

    @property
    def is_installed(self) -> bool:
        return find_program(self.program) is not None


Summariser = Endpoint | OwnAgent


def writer_name(summariser: Summariser) -> str:
    """Who a summary is credited to."""
    return summariser.title if isinstance(summariser, OwnAgent) else summariser.model
