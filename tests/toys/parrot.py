"""A toy format: a list of `{"who": "user" | "assistant", "says": text}`, kept in `~/.parrot`."""

from collections.abc import Iterator

from inspector.formats.dialects.plain_turns import PlainTurns
from inspector.formats.kit.agent_folders import Environment, StoredSession, home_of
from inspector.formats.kit.builder import Origin
from inspector.formats.kit.list_source import Answers, ListSource
from inspector.formats.kit.message_list import find_lists
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import JsonObject
from inspector.model.session import Session, Written

NAME = "parrot"
TITLE = "Parrot"
SUFFIX = ".parrot"


def score(document: Document) -> int:
    return 70 if find_lists(document, _Parrot.is_message) else 0


def read(document: Document) -> Session:
    return _Parrot.session_in(document)


def convert(session: Session) -> Written:
    turns = PlainTurns(session)
    said = ((turn.role, item) for turn in turns.turns for item in turn.content)
    messages = [{"who": role, "says": item} for role, item in said if isinstance(item, str)]
    return turns.written({"messages": messages})


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    for path in (home_of(environment) / ".parrot").glob(f"*{SUFFIX}"):
        yield StoredSession(path.stem, path, path.stat().st_mtime)


class _Parrot(ListSource):
    name, title = NAME, TITLE

    @staticmethod
    def is_message(fields: JsonObject) -> bool:
        return fields.get("who") in ("user", "assistant") and "says" in fields

    def read_message(self, position: int, message: JsonObject) -> None:
        path, role = self.path_of(position), message["who"]
        response = position if role == "assistant" else None
        reader = self.reader(Origin(f"m{position}", role, response=response), path)
        reader.read(message["says"], (*path, "says"))

    def user_message(self, text: str, message_id: str) -> JsonObject:
        return {"who": "user", "says": text}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        """Adds nothing, since the format has no calls."""
