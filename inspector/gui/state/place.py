"""Where a tab's session comes from: a file, one conversation in it, or an agent's database."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inspector.engine import ReadOptions
from inspector.formats.kit.agent_folders import StoredSession
from inspector.model import Progress
from inspector.model.labels import one_line
from inspector.store.database_exports import export_path, run_export


@dataclass(frozen=True, slots=True)
class Place:
    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    title: str = ""
    """What the user saw it called when they chose it."""
    export_arguments: tuple[str, ...] = ()
    """For a database: the command that fills `path`, which is then ours and only lasts a while."""
    phrase: str = ""
    """What the user found it by, and wants to be shown."""

    @classmethod
    def in_database(cls, arguments: tuple[str, ...], title: str) -> "Place":
        return cls(export_path(arguments), title=title, export_arguments=arguments)

    @classmethod
    def of(cls, session: Path | StoredSession, options: ReadOptions) -> "Place":
        """The place of a file, or of a session that an agent lists."""
        if isinstance(session, Path):
            return cls(session, options)
        if session.path:
            return cls(session.path, options)
        return cls.in_database(session.export_arguments, one_line(session.title or session.id, 80))

    def is_same(self, other: "Place") -> bool:
        same_file = self.path.resolve() == other.path.resolve()
        return same_file and self.options.conversation == other.options.conversation

    def fetch(self, progress: Progress) -> None:
        if self.export_arguments:
            run_export(self.export_arguments, progress)

    def release(self) -> None:
        if self.export_arguments:
            with suppress(OSError):
                self.path.unlink()
