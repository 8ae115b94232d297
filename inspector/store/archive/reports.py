"""What the archive answers."""

from datetime import datetime

from pydantic import Field

from inspector.model.labels import counted, printable
from inspector.model.report import Report
from inspector.pruning.text.lines import without_escapes
from inspector.store.archive.spans import saved_as


class Match(Report):
    ref: str
    kind: str
    label: str
    excerpt: str
    page: int
    """The page of its text that holds the excerpt."""
    pages: int
    span: str | None
    """The ref of the run of messages that it was removed with."""
    path: str | None = None
    """The file that holds an image or a document."""


class Retrieved(Report):
    """One page: of a text if the query was its ref, and otherwise of the matches."""

    query: str
    archive: str | None
    page: int
    pages: int
    ref: str | None = None
    label: str | None = None
    text: str | None = None
    """Exact: the pages join up to the whole."""
    matches: list[Match] = Field(default=[])
    total_matches: int = 0
    logged: bool = False
    path: str | None = None
    """The file that holds an image or a document, of which `text` is only a description."""

    def as_text(self, page_option: str = "page") -> str:
        """The answer for a model or a terminal, so without control characters."""
        if self.text is not None:
            blocks = [f"[ref {self.ref}: {self.label}]\n{self.text}{saved_as(self.path)}"]
        elif self.matches:
            found = counted(self.total_matches, "cut message")
            blocks = [f"[{found} found, best first. These are excerpts; ask for a ref to read on.]"]
            blocks += [
                f"{_heading(match, page_option)}\n{match.excerpt}{saved_as(match.path)}"
                for match in self.matches
            ]
        else:
            blocks = ["[No cut text matches. Try other words.]"]
        if self.pages > 1:
            more = f"; {page_option} {self.page + 1} has more" if self.page < self.pages else ""
            blocks.append(f"[page {self.page} of {self.pages}{more}]")
        return readable("\n\n".join(blocks))


def readable(text: str) -> str:
    return printable(without_escapes(text).replace("\r\n", "\n").replace("\r", "\n"))


def local_time(time: str | None) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}" if time else ""


def _heading(match: Match, page_option: str) -> str:
    page = f" {page_option} {match.page}" if match.page > 1 else ""
    span = f"; with its neighbours, ref {match.span}" if match.span else ""
    return f"[ref {match.ref}{page}: {match.label}{span}]"


class LoggedQuery(Report):
    time: str
    query: str
    page: int
    refs: list[str]
    """What it returned."""
    chars: int

    @property
    def returned(self) -> str:
        page = f"page {self.page}, " if self.page > 1 else ""
        size = counted(self.chars, "character")
        return f"{page}{size} from {' '.join(self.refs)}" if self.refs else "nothing"


class ArchiveReport(Report):
    id: str
    file: str
    size_bytes: int
    title: str = ""
    project: str | None = None
    source: str | None = None
    exported: str | None = None
    """The time of the latest export."""
    texts: int = 0
    queries: int = 0
    error: str | None = None
    """Why it cannot be read."""
    media_files: int = 0
    """Its images and documents, which `size_bytes` includes."""

    @property
    def contents(self) -> str:
        media = f", {counted(self.media_files, 'media file')}" if self.media_files else ""
        return f"{counted(self.texts, 'text')}{media}, {self.size_bytes / 1e6:,.1f} MB"
