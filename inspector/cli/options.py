"""The arguments that the commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from inspector.cli.window import Theme


def typed_text(argument: str) -> str:
    """Decodes an argument.

    Python keeps the bytes that the locale cannot read, and most often they are UTF-8.
    """
    try:
        return argument.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise BadParameter("it is neither UTF-8 nor in this locale's encoding") from None


_NAMES = "- for standard input, a listed session's id or its start, or latest."
# A file that cannot be read is our error to report, with status 1, and must not stop the others.
File = Annotated[Path, Argument(metavar="SESSION", help=f"A file, {_NAMES}", readable=False)]
Files = Annotated[
    list[Path],
    Argument(metavar="SESSION...", help=f"A file, a folder, {_NAMES}", readable=False),
]
OptionalFiles = Annotated[list[Path] | None, Argument(metavar="[SESSION]...", readable=False)]

AsJson = Annotated[bool, Option("--json", help="Print one JSON object to a line.")]
Format = Annotated[
    str | None,
    Option("--format", metavar="NAME", help="Read as this format, where detection cannot tell."),
]
Conversation = Annotated[
    int, Option(min=1, metavar="N", help="Which one, in a file that holds several.")
]

Screenshot = Annotated[
    Path | None, Option(metavar="PNG", help="Save the window once counted, and exit.")
]
ThemeName = Annotated[Theme | None, Option(help="Default: follow the system.")]

Window = Annotated[int | None, Option(min=1, metavar="TOKENS", help="The model's context window.")]
Requests = Annotated[bool, Option("--requests", help="List each recorded request with its cost.")]

Budget = Annotated[
    str | None,
    Option(metavar="80000|80k|25%", help="The size to reach. Alone, it means aggressive."),
]
Preset = Annotated[
    str | None,
    Option(metavar="NAME", help="light, moderate (the default), aggressive, fresh or your own."),
]
PinText = Annotated[
    list[str] | None,
    Option(metavar="REGEX", parser=typed_text, help="Keep every message that matches."),
]
PinTool = Annotated[
    list[str] | None,
    Option(metavar="NAME", parser=typed_text, help="Keep every call of this tool."),
]
PinPath = Annotated[
    list[str] | None,
    Option(
        metavar="PATH", parser=typed_text, help="Keep every read and write of this file or folder."
    ),
]
PinNote = Annotated[
    list[str] | None,
    Option(metavar="TEXT", parser=typed_text, help="Write this into the context note."),
]
PinSuggested = Annotated[
    bool, Option("--pin-suggested", help="Pin the rules, decisions, errors and tickets at risk.")
]
Redact = Annotated[
    list[str] | None,
    Option(
        metavar="REGEX",
        parser=typed_text,
        help="Remove what matches from the copy and the archive.",
    ),
]
Strategy = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="cascade (the default), trim_oldest, summarise, retrieve or drop_calls_1|3|5.",
    ),
]
SummariseWith = Annotated[
    str | None,
    Option(metavar="AGENT", help="Have claude-code or codex write the summary, with your login."),
]
SummariseAt = Annotated[
    str | None,
    Option(
        metavar="URL", help="Have a model at this OpenAI-compatible endpoint write the summary."
    ),
]
SummaryModel = Annotated[str | None, Option(metavar="NAME", help="That model's name.")]
SummaryWindow = Annotated[
    int | None, Option(metavar="TOKENS", help="That model's context window. Default: 8192.")
]
SummaryKeyEnv = Annotated[
    str | None,
    Option(metavar="NAME", help="The environment variable with its key, if it needs one."),
]
Html = Annotated[
    Path | None, Option(metavar="FILE", help="Also write a report of what was cut and why.")
]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write the requests as a table.")]
ChoicesFile = Annotated[
    Path | None, Option(metavar="FILE", help="Take settings and pins from a choices file.")
]
IgnoreSaved = Annotated[
    bool, Option("--ignore-saved", help="Do not apply what is saved for the session or project.")
]
Output = Annotated[Path | None, Option("-o", "--output", metavar="OUT", help="The file to write.")]
RequiredOutput = Annotated[Path, Option("-o", "--output", metavar="OUT", help="The file to write.")]
OutDir = Annotated[Path | None, Option(metavar="DIR", help="The folder to write to.")]
Install = Annotated[bool, Option("--install", help="Put the copy where its agent lists it.")]
To = Annotated[str | None, Option(metavar="NAME", help="Convert to {conversions}.")]
Archive = Annotated[
    bool, Option("--archive/--no-archive", help="Store the cut text, so that it can be retrieved.")
]
Ledger = Annotated[
    bool, Option("--ledger/--no-ledger", help="List in the note the names that only cut text held.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an output that exists.")]
DryRun = Annotated[bool, Option("--dry-run", help="Report, and write nothing.")]
DropEncrypted = Annotated[
    bool, Option("--drop-encrypted", help="Also remove encrypted reasoning and summaries.")
]
