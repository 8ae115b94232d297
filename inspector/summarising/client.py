"""Asks an endpoint one question at a time, through the `openai` package."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from inspector.errors import InspectorError
from inspector.model.labels import as_unicode, one_line
from inspector.summarising.endpoint import Endpoint

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncOpenAI

CUT_OFF = "[cut off at the length limit]"
_CONNECT_SECONDS = 15
_ANSWER_SECONDS = 900
_LEAST_WINDOW_TOKENS = 512
_MOST_REASONING_TOKENS = 32_000
_RATE_LIMIT_PAUSES_SECONDS = (2, 5, 15, 30, 60, 60)
_NEEDED_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length"}
TOO_LONG = re.compile(r"context.(?:length|size|window)|too (?:long|many tokens)", re.IGNORECASE)
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


class _BadRequestError(InspectorError):
    """The server will not take the request as it is."""


class TooLongError(_BadRequestError):
    """The request did not fit the model's window."""


class _RateLimitError(InspectorError):
    def __init__(self, message: str, seconds: float | None) -> None:
        super().__init__(message)
        self.seconds = seconds


class _Answer(NamedTuple):
    text: str
    is_cut_off: bool
    has_reasoned: bool
    prompt_tokens: int
    """0 when the server does not say."""


@asynccontextmanager
async def connected(endpoint: Endpoint) -> AsyncIterator["Client"]:
    try:
        import openai
    except ImportError as error:
        raise InspectorError(
            "A model-written summary needs the openai package; "
            "install Session Inspector with its extra, as session-inspector[openai]."
        ) from error
    key = endpoint.read_key()

    async def strip_headers(request: Any) -> None:
        """The package adds keys, account ids and headers from OPENAI_* variables of its own."""
        for name in set(request.headers) - _NEEDED_HEADERS:
            del request.headers[name]
        request.headers["Host"] = request.url.netloc.decode()
        request.headers["User-Agent"] = "session-inspector"
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    transport = openai.DefaultAsyncHttpxClient(
        follow_redirects=False,
        # A proxy from the environment may carry the text only where it cannot read it.
        trust_env=endpoint.is_encrypted and not endpoint.is_local,
        event_hooks={"request": [strip_headers]},
    )
    async with openai.AsyncOpenAI(
        base_url=endpoint.url,
        api_key="unused",
        http_client=transport,
        timeout=openai.Timeout(_ANSWER_SECONDS, connect=_CONNECT_SECONDS),
        max_retries=1,
    ) as library:
        yield Client(library, endpoint, key)


class Client:
    def __init__(self, library: "AsyncOpenAI", endpoint: Endpoint, key: str | None) -> None:
        self._library, self._endpoint, self._key = library, endpoint, key
        self._limit_name = "max_tokens"
        self._reasoning_tokens = 0
        """The allowance that this model has been found to need beyond its answer."""
        self.is_waiting = False

    async def ask(self, instruction: str, material: str, most_tokens: int, sent_tokens: int) -> str:
        """Gets one answer. `sent_tokens` is our own count of the instruction and the material.

        A model that reasons is asked again with a larger allowance until it gets to an end.
        """
        allowance = most_tokens + self._reasoning_tokens
        answer = self._answer_in(await self._completed(instruction, material, allowance))
        if _was_cut(answer.prompt_tokens, sent_tokens):
            raise TooLongError(
                f"{self._endpoint.host} read only {answer.prompt_tokens:,} tokens of the request; "
                "give its model a larger window."
            )
        while answer.is_cut_off and answer.has_reasoned and allowance < _MOST_REASONING_TOKENS:
            allowance = min(allowance * 4, _MOST_REASONING_TOKENS)
            try:
                answer = self._answer_in(await self._completed(instruction, material, allowance))
            except _BadRequestError:
                break
            self._reasoning_tokens = allowance - most_tokens
        if not answer.text:
            why = ", having spent its allowance on reasoning" if answer.is_cut_off else ""
            raise InspectorError(f"{self._endpoint.model} wrote no summary{why}.")
        return f"{answer.text}\n{CUT_OFF}" if answer.is_cut_off else answer.text

    async def _completed(self, instruction: str, material: str, most_tokens: int) -> Any:
        """Sends one request, and waits out a rate limit."""
        for pause in _RATE_LIMIT_PAUSES_SECONDS:
            try:
                return await self._sent(instruction, material, most_tokens)
            except _RateLimitError as limit:
                self.is_waiting = True
                await asyncio.sleep(pause if limit.seconds is None else limit.seconds)
                self.is_waiting = False
        return await self._sent(instruction, material, most_tokens)

    async def _sent(self, instruction: str, material: str, most_tokens: int) -> Any:
        import openai

        host = self._endpoint.host
        # No error names its cause, whose text may repeat the key.
        try:
            return await self._library.chat.completions.create(
                model=self._endpoint.model,
                messages=[
                    {"role": "system", "content": instruction},
                    {"role": "user", "content": as_unicode(material)},
                ],
                extra_body={self._limit_name: most_tokens},
            )
        except openai.APIStatusError as error:
            # OpenAI's newer models take only the new name, and some servers only the old.
            if self._limit_name == "max_tokens" and "max_completion_tokens" in error.message:
                self._limit_name = "max_completion_tokens"
                return await self._sent(instruction, material, most_tokens)
            raise self._refusal(error) from None
        except openai.APITimeoutError:
            raise InspectorError(f"{host} did not answer in time.") from None
        except openai.APIConnectionError as error:
            raise InspectorError(f"Cannot reach {host}: {self._shown(_root(error))}.") from None
        except (openai.OpenAIError, ValueError):
            return None

    def _answer_in(self, completion: Any) -> _Answer:
        try:
            choice = completion.choices[0]
            content = choice.message.content or ""
            text = _THINKING.sub("", content).strip()
        except (AttributeError, LookupError, TypeError):
            raise InspectorError(
                f"{self._endpoint.host} did not answer as an OpenAI-compatible server does; "
                "its address usually ends in /v1."
            ) from None
        if choice.finish_reason == "content_filter":
            raise InspectorError(
                f"The content filter of {self._endpoint.host} stopped the summary."
            )
        usage = getattr(completion, "usage", None)
        details = getattr(usage, "completion_tokens_details", None)
        signs_of_reasoning = (
            not text,
            _THINKING.match(content),
            getattr(details, "reasoning_tokens", None),
            *(getattr(choice.message, field, None) for field in ("reasoning", "reasoning_content")),
        )
        read = getattr(usage, "prompt_tokens", None)
        return _Answer(
            as_unicode(self._without_key(text)),
            is_cut_off=choice.finish_reason == "length",
            has_reasoned=any(signs_of_reasoning),
            prompt_tokens=read if isinstance(read, int) else 0,
        )

    def _refusal(self, error: "APIStatusError") -> InspectorError:
        host, status = self._endpoint.host, error.status_code
        if status == 401:
            return InspectorError(
                f"{host} refused the key in {self._endpoint.key_variable}."
                if self._key
                else f"{host} wants a key; name the environment variable that holds it."
            )
        if status < 400:
            return InspectorError(f"{host} points to another address, and nothing was sent there.")
        body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = self._shown(str(body or "no reason given"))
        message = f"{host} refused the request ({status}): {said}."
        if status == 429 and error.code != "insufficient_quota":
            return _RateLimitError(message, _pause_asked_for(error.response.headers))
        if status == 413 or TOO_LONG.search(said):
            return TooLongError(message)
        return _BadRequestError(message) if status in (400, 422) else InspectorError(message)

    def _shown(self, text: str) -> str:
        return one_line(self._without_key(text), 240).rstrip(".")

    def _without_key(self, text: str) -> str:
        # Local servers are often given a word or a letter for a key, which any text may hold.
        return text.replace(self._key, "[key]") if self._key and len(self._key) >= 8 else text


def _was_cut(read_tokens: int, sent_tokens: int) -> bool:
    """Whether a server silently read only some of a request, as Ollama does past its window.

    Its vocabulary differs from ours, so the counts never agree. But a cut leaves far fewer, or
    else just the window or half of it, which as a rule is a power of two.
    """
    if read_tokens < _LEAST_WINDOW_TOKENS:
        return False
    is_round = any(abs(read_tokens - (1 << power)) <= 2 for power in range(10, 21))
    return read_tokens < sent_tokens * (1.5 if is_round else 0.6)


def _pause_asked_for(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return min(max(_RATE_LIMIT_PAUSES_SECONDS), max(0, float(headers[name]) / per_second))
    return None


def _root(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, ConnectionRefusedError):
        return "nothing is listening there"
    return str(error) or "the connection was closed"
