"""Asks the user's own agent one question at a time, with its tools off and in an empty folder.

The question is session text, which may try to give orders. So the agent must be able to do nothing
but answer, and it keeps no session of it.
"""

import asyncio
import json
import re
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from inspector.errors import InspectorError
from inspector.jsonfile.values import as_list, as_object, as_text, parse
from inspector.model.labels import one_line
from inspector.store.files import reason_for
from inspector.store.programs import environment_for_agent, required_program
from inspector.summarising.client import TOO_LONG, TooLongError
from inspector.summarising.own_agent import OwnAgent

_ANSWER_SECONDS = 900
_CLAUDE_FLAGS = (
    *("-p", "--tools", "", "--strict-mcp-config", "--safe-mode", "--disable-slash-commands"),
    *("--no-session-persistence", "--output-format", "json"),
)
# Claude Code would else send along any file that the text names after an @.
_CLAUDE_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
_CODEX_FEATURES = (
    "apps browser_use code_mode code_mode_only computer_use goals hooks image_generation memories"
    " multi_agent multi_agent_v2 plugins shell_tool sleep_tool tool_suggest unified_exec view_image"
)
_CODEX_SETTINGS = (
    *(f"features.{name}=false" for name in _CODEX_FEATURES.split()),
    "agents.enabled=false",
    "notify=[]",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    'web_search="disabled"',
)
# No setting takes away the tools that Codex's list of models gives to each.
_TOOLLESS_MODEL: dict[str, object] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}
_STAMPED = re.compile(r"^(?:\S+Z +)?(?:ERROR|Error):? *", re.MULTILINE)


@asynccontextmanager
async def started(agent: OwnAgent) -> AsyncIterator["AgentClient"]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield AgentClient(agent, Path(folder))


class AgentClient:
    is_waiting = False
    """An agent waits out a rate limit by itself, and does not say so."""

    def __init__(self, agent: OwnAgent, folder: Path) -> None:
        self._agent, self._folder = agent, folder
        self._program = required_program(agent.program, agent.title)

    async def ask(self, instruction: str, material: str, most_tokens: int, sent_tokens: int) -> str:
        """Gets one answer. The material says how long it may be."""
        ask = self._ask_codex if self._agent.name == "codex" else self._ask_claude
        if not (text := (await ask(instruction, material)).strip()):
            raise InspectorError(f"{self._agent.title} wrote no summary.")
        return text

    async def _ask_claude(self, instruction: str, material: str) -> str:
        arguments = (*_CLAUDE_FLAGS, "--system-prompt", instruction)
        printed = await self._run(arguments, material, _CLAUDE_VARIABLES)
        return as_text(as_object(self._parsed(printed)).get("result"))

    async def _ask_codex(self, instruction: str, material: str) -> str:
        models, rules, answer = (self._folder / name for name in ("models", "rules", "answer"))
        listed = as_object(self._parsed(await self._run(("debug", "models"))))
        toolless = [as_object(model) | _TOOLLESS_MODEL for model in as_list(listed.get("models"))]
        models.write_text(json.dumps({"models": toolless}), encoding="utf-8")
        rules.write_text(instruction, encoding="utf-8")
        answer.write_bytes(b"")
        usual = [word for setting in _CODEX_SETTINGS for word in ("-c", setting)]
        servers = as_list(self._parsed(await self._run(("mcp", "list", "--json", *usual))))
        names = (_in_toml(as_text(as_object(server).get("name"))) for server in servers)
        own = (
            f"mcp_servers={{{','.join(f'{name}={{enabled=false}}' for name in names)}}}",
            f"model_catalog_json={_in_toml(str(models))}",
            f"model_instructions_file={_in_toml(str(rules))}",
        )
        flags = ("--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
        settings = (*usual, *(word for setting in own for word in ("-c", setting)))
        await self._run(("exec", *flags, *settings, "-o", str(answer), "-"), material)
        return answer.read_text(encoding="utf-8", errors="replace")

    def _parsed(self, printed: bytes) -> object:
        try:
            return parse(printed)
        except ValueError:
            raise InspectorError(f"{self._agent.title}'s answer cannot be read.") from None

    async def _run(
        self, arguments: Sequence[str], text: str = "", variables: dict[str, str] | None = None
    ) -> bytes:
        title, pipe = self._agent.title, asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                self._program,
                *arguments,
                cwd=self._folder,
                env=environment_for_agent(variables),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
            )
        except OSError as error:
            raise InspectorError(f"Cannot start {title}: {reason_for(error)}.") from error
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                printed, said = await process.communicate(text.encode(errors="replace"))
        except TimeoutError:
            raise InspectorError(f"{title} did not answer in time.") from None
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()
        if process.returncode:
            cause = _cause_in(printed, said)
            kind = TooLongError if TOO_LONG.search(cause) else InspectorError
            raise kind(f"{title} wrote no summary: {cause}")
        return printed


def _cause_in(printed: bytes, said: bytes) -> str:
    """Claude Code gives an error as its result. Codex repeats the question, and ends with it."""
    with suppress(ValueError):
        if result := as_text(as_object(parse(printed)).get("result")):
            return one_line(result, 300)
    text = said.decode(errors="replace").strip()
    return one_line(_STAMPED.split(text)[-1] if _STAMPED.search(text) else text[-300:], 300)


def _in_toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
