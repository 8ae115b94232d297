"""A session as its agent would replay it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import IO

from msgspec import Struct

from inspector.model.agent_limits import AgentLimits, Setup
from inspector.model.belongings import Belonging, Destination
from inspector.model.conversation import (
    Exchange,
    Message,
    Turn,
    exchanges_in,
    messages_in,
    turns_in,
)
from inspector.model.faults import ClosingError, Fault, Provider
from inspector.model.layers import Layer, layers_in
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Part, Placement, Preamble, ToolUse


class Usage(Struct, frozen=True, gc=False):
    """What the file records about one request."""

    before: int
    """The request held the parts ahead of this index."""
    prompt_tokens: int
    """The whole prompt, cached tokens included."""
    output_tokens: int = 0
    estimated_at_scale: float | None = None
    """Set when the figures are an earlier export's estimate and not the provider's."""
    cached_tokens: int = 0
    """The share of the prompt that was read from the cache."""
    cache_write_tokens: int = 0
    """The share of the prompt that was written to the cache."""
    model: str | None = None
    """Set when the record names its own model."""
    one_hour_write_tokens: int = 0
    """The share of the cache writes that is kept for an hour, at a higher price."""
    web_searches: int = 0
    file_searches: int = 0
    """Both are searches that the provider ran, each for a fee."""
    sent_at: float | None = None
    """In seconds since 1970."""
    speed: str = ""
    service_tier: str = ""
    region: str = ""
    """Where the request was restricted to run, which can cost more."""
    is_free: bool = False
    """The model declined before any output, for a cause that is not billed."""
    other_iterations: "tuple[Usage, ...]" = ()
    """Further passes that the provider billed. The figures above are the last, the context's."""
    inherited: bool = False
    """The session that this one was forked from made the request, and paid for it."""
    response_id: str = ""
    """Set where a subagent's file may repeat the request."""


@dataclass(frozen=True, slots=True)
class Compaction:
    """A point where the agent shrank its own context."""

    before: int
    tokens_before: int | None = None
    is_batch: bool = False
    """Our plug-in pruned here, and the agent wrote no summary."""


@dataclass(frozen=True, slots=True)
class Written:
    data: bytes
    remarks: tuple[str, ...] = ()
    """What the copy leaves out, beyond what the preview shows."""


@dataclass(frozen=True, slots=True)
class Installation:
    """How a copy gets into its agent's own list of sessions."""

    path: Path | None
    """Where the agent looks for it. None when the agent keeps sessions in a database."""
    resume_arguments: tuple[str, ...]
    import_arguments: tuple[str, ...] = ()
    """For a database: the agent's own import command, which takes the copy's path last."""


@dataclass(frozen=True, slots=True)
class SubagentRun:
    """Where to find a run that this session started: in other files, a database or this file."""

    started_by: int
    """The index of the call, or of the message that stands for one."""
    folder: Path | None = None
    files: tuple[str, ...] = ()
    """Glob patterns under `folder`, likeliest first."""
    export_arguments: tuple[str, ...] = ()
    """For a database: the agent's own command that prints the run."""
    conversation: int = 0
    """For a run within the session's own file: what to read it as."""
    stored_usage: Callable[[], Sequence[Usage]] | None = field(default=None, compare=False)
    """For a database: reads the run's requests from it."""

    def file(self) -> Path | None:
        """The run's own file, if it has one and that can be found."""
        if self.folder is None:
            return None
        found = (file for name in self.files for file in self.folder.glob(name))
        return next((file for file in found if file.is_file()), None)


class Source(ABC):
    """The file behind a session. Each format has its own."""

    @abstractmethod
    def raw(self, index: int) -> str:
        """The JSON that holds a part."""

    @abstractmethod
    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        """Writes a copy, and returns its remarks.

        It goes record by record, so that no whole copy is held.
        """

    def write(self, rewrite: Rewrite) -> Written:
        remarks = self.write_to(file := BytesIO(), rewrite)
        return Written(file.getvalue(), remarks)

    def required_name(self, new_id: str) -> str | None:
        """The file name that the agent expects of a copy, if it expects one."""
        return None

    def resume_arguments(self, path: str) -> tuple[str, ...] | None:
        """The command that resumes a copy where it lies, if the agent has one."""
        return None

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation | None:
        """How a copy gets into its agent's list of sessions, or None if the format has no such
        agent.
        """
        return None

    def listing_files(self, new_id: str, title: str) -> Mapping[str, bytes]:
        """By name, the files that the agent's list needs beside an installed copy."""
        return {}

    def belongings(self, destination: Destination) -> Iterable[Belonging]:
        """Where the agent may keep more of this session, and where it will look for the copy's."""
        return ()


@dataclass(frozen=True, eq=False)
class Session:
    format: str
    format_title: str
    parts: tuple[Part, ...]
    source: Source
    id: str | None = None
    """The agent's own name for the session. Set it only where every copy is given a new one."""
    run_id: str | None = None
    """What tells a subagent's run from the others that carry the same `id`."""
    model: str | None = None
    title: str | None = None
    working_folder: str | None = None
    window: int | None = None
    """The context window, where the file states it."""
    provider: str | None = None
    """The agent's name for whoever serves the model, where its limits depend on that."""
    limits: AgentLimits | None = None
    """The registry sets this for a format that belongs to an agent."""
    usage: tuple[Usage, ...] = ()
    """The requests of the live conversation, oldest first."""
    history_usage: tuple[Usage, ...] = ()
    """Requests that were paid for but are not part of it: compacted, abandoned, subagents'."""
    compactions: tuple[Compaction, ...] = ()
    warnings: tuple[str, ...] = ()
    doubt: str | None = None
    """A clause that says what the file looks like, if the reader finds it to be another format."""
    file_faults: tuple[Fault, ...] = ()
    """Faults in the file itself. Writing a copy mends them; a broken link needs `relink` too."""
    conversations: tuple[str, ...] = ()
    """A line for each conversation, when the file holds several."""
    conversation: int = 0
    """Which of them this is."""
    subagent_runs: tuple[SubagentRun, ...] = ()
    subagent_folder: Path | None = None
    """Where every file that matches `subagent_pattern` is a run, whether a call names it or not."""
    subagent_pattern: str = ""
    is_subagent_run: bool = False
    is_one_record_to_a_line: bool = False
    is_sent_as_it_is: bool = False
    """No agent or library puts the history in order before the provider sees it."""
    usual_provider: Provider | None = None
    """Whose rules hold when the file names no model."""
    adapts_call_ids: bool = False
    """The agent respells the call ids that a provider would refuse."""
    adapts_failed_results: bool = False
    """The agent sends a failed result that holds media in a form that a provider takes."""
    closing_error: ClosingError | None = None
    resends_reasoning: bool = False
    """The agent has old reasoning kept in context even on models that would discard it."""
    runs_bash_on_windows: bool = False
    """Other agents run their commands in PowerShell there."""
    usual_preamble_tokens: int = 0
    """The system prompt and tools that the agent usually sends, in the file or not."""
    is_cut_off: bool = False
    """A broken link parts the live conversation from its start."""
    omits_prompts: bool = False
    """The format need not record what the user asked, so a reply may open it."""
    continues_on_server: bool = False
    """The provider adds earlier turns of its own keeping to each request."""

    @property
    def setup(self) -> Setup:
        return Setup(self.model, self.provider, self.working_folder, self.window)

    @cached_property
    def live(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part.live)

    @cached_property
    def calls(self) -> tuple[tuple[Part, ToolUse], ...]:
        """The live calls, each with what it does."""
        call = Kind.TOOL_CALL
        return tuple((part, part.tool) for part in self.live if part.kind is call and part.tool)

    @cached_property
    def failed_calls(self) -> frozenset[int]:
        """The indices of the calls that have an error among their results."""
        error = Kind.ERROR
        return frozenset(p.call for p in self.parts if p.kind is error and p.call is not None)

    @cached_property
    def preamble(self) -> dict[int, Preamble]:
        """By index, the live parts that belong to the fixed overhead, each with its section."""
        system = Kind.SYSTEM
        return {
            part.index: part.preamble or Preamble.SYSTEM_PROMPT
            for part in self.live
            if part.preamble or part.kind is system
        }

    @cached_property
    def users_words(self) -> tuple[Part, ...]:
        """The parts that hold the user's own words, history included."""
        return tuple(part for part in self.parts if part.is_users_words)

    @cached_property
    def live_by_id(self) -> dict[str, Part]:
        return {part.id: part for part in self.live}

    @cached_property
    def live_by_digest(self) -> dict[str, Part]:
        return {part.digest: part for part in self.live}

    @cached_property
    def history_by_digest(self) -> dict[str, Part]:
        return {part.digest: part for part in self.parts if not part.live}

    @cached_property
    def _responses(self) -> dict[int | None, tuple[Part, ...]]:
        grouped: dict[int, list[Part]] = {}
        for part in self.live:
            if part.response is not None:
                grouped.setdefault(part.response, []).append(part)
        return {response: tuple(members) for response, members in grouped.items()}

    @cached_property
    def responses(self) -> tuple[tuple[Part, ...], ...]:
        """The live parts of each model response, oldest first."""
        return tuple(self._responses.values())

    def response_of(self, part: Part) -> tuple[Part, ...]:
        """The live parts of a part's response, or none for a part that the model did not write."""
        return self._responses.get(part.response, ())

    @cached_property
    def bound_to_reasoning(self) -> dict[int, list[int]]:
        """By the index of some reasoning, the parts that a provider refuses without it."""
        bound: dict[int, list[int]] = {}
        for part in self.live:
            if part.placement is Placement.AFTER_REASONING:
                earlier = (p for p in self.response_of(part) if p.index < part.index)
                if thoughts := [p.index for p in earlier if p.kind is Kind.REASONING]:
                    bound.setdefault(thoughts[-1], []).append(part.index)
        return bound

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        return messages_in(self.live, self.parts)

    @cached_property
    def exchanges(self) -> tuple[Exchange, ...]:
        return exchanges_in(self.live)

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return turns_in(self.exchanges)

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        """Each part's layer, by index."""
        return layers_in(self.parts, self.live)

    @cached_property
    def note(self) -> Part | None:
        """The context note that an earlier export left."""
        notes = (p for p in self.live if p.is_note)
        return next(notes, None)

    @cached_property
    def _pairs(self) -> dict[int, tuple[Part, ...]]:
        grouped: dict[int, list[Part]] = {}
        for part in self.parts:
            if part.call is not None:
                grouped.setdefault(part.call, []).append(part)
        return {call: tuple(members) for call, members in grouped.items()}

    def pair_of(self, part: Part) -> tuple[Part, ...]:
        """A call with all of its result; any other part by itself."""
        return (part,) if part.call is None else self._pairs[part.call]

    def pairs_of(self, parts: Iterable[Part]) -> list[tuple[Part, ...]]:
        """The pairs that these parts belong to, each once."""
        return list({pair[0].index: pair for pair in map(self.pair_of, parts)}.values())
