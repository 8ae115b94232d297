"""The summary's standing facts: the user's rules, the state of the work, and what is open.

A fact is judged by the whole account, so it is true whichever turns have been collapsed so far.
"""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import islice

from inspector.model.labels import brief_path, gist, one_line
from inspector.model.layers import Layer
from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part, Purpose, ToolUse
from inspector.pruning.note.entries import NoteEntry, Section
from inspector.pruning.note.findings import Topic, findings_of
from inspector.pruning.note.open_errors import checks_of, open_errors
from inspector.pruning.note.summary.facts import Fact, Lead, Stretch, code, command, quoting
from inspector.pruning.text.lines import without_escapes
from inspector.pruning.trail.tally import DeedResult, Tally, Verb

_FILES_TO_A_LINE = 12
_PATH_CHARS = 200
_OUTPUT_CHARS = 4000
_LONGEST_SEARCHED_CHARS = 100_000
_LEAST_RULES_CHARS = 100
_RECENT_RESPONSES = 40
_LOOKS_FOR_A_COMMIT = 4
_GIT = r"git (?:-[cC] \S+ )*"
_STARTS = r"(?:\A|[;&|(\n] {0,8}|-l?c ['\"]?|=\S{0,200} )"
_COMMITS = re.compile(rf"{_STARTS}({_GIT}(?:commit|cherry-pick|revert))(?!\S)")
_COMMIT = re.compile(r"^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] .{1,300}$", re.MULTILINE)
_MOVES = re.compile(
    rf"{_STARTS}({_GIT}(?:push|merge|rebase|switch|checkout -[bB]|tag(?= \w| -[as])|reset"
    r"|stash(?! list| show))|(?:gh|glab) \w+ (?:create|merge))(?![^\s;])"
)
_ADDRESS = re.compile(r"^https://\S{1,200}/\d+$", re.MULTILINE)
_TALLY = re.compile(
    r"\b\d+ (?:tests? )?(?:pass(?:ed|ing)?|fail(?:ed|ing|ures?)?|errors?|issues?|problems?)\b"
    r"|\ARan \d+ tests?\b|\A(?:OK|PASS|FAIL(?:ED)?)(?:\Z| \()"
)
_COUNTS_FAILURES = re.compile(r"\b[1-9]\d* (?:tests? )?(?:fail|error|issue|problem)|\AFAIL")


def state_of(stretch: Stretch) -> Iterator[Fact]:
    """The facts that tell the state of the work, in no order."""
    results = [p for p in stretch.live if p.kind in OUTPUT_KINDS and p.tool and not p.refused]
    yield from _rules(stretch)
    yield from _changed_files(stretch, results)
    yield from _commits(stretch, results)
    yield from _moves(stretch, results)
    yield from _checks_and_failures(stretch, results)
    yield from _instructions(stretch)
    yield from _unanswered(stretch)


def other_calls(stretch: Stretch, told: Container[int]) -> Iterator[Fact]:
    """The facts for calls that no trail line stands for, unless their results are `told` of."""
    newest: dict[str, Fact] = {}
    for part in stretch.live:
        is_untold = part in stretch and part.kind is Kind.TOOL_RESULT and part.index not in told
        if is_untold and part.tool and not part.tool.changed_files:
            text = f"{Lead.CALLED} {stretch.call(part.tool)}"
            newest[text] = Fact(part.index, Lead.CALLED, NoteEntry(Section.SUMMARY, text))
    return iter(newest.values())


def listing_files(at: int, names: Sequence[str]) -> Fact:
    return Fact(at, Lead.CHANGED, NoteEntry(Section.STATE, f"{Lead.CHANGED} {', '.join(names)}"))


def files_changed_by(stretch: Stretch, result: Part) -> list[str]:
    """The files that a result shows as changed, spelt as an entry names them."""
    is_done = result.kind is Kind.TOOL_RESULT and not result.refused
    paths = result.tool.changed_files if result.tool and is_done else ()
    folder = stretch.session.working_folder
    return [code(one_line(brief_path(p, folder, _PATH_CHARS), _PATH_CHARS)) for p in paths]


def _rules(stretch: Stretch) -> Iterator[Fact]:
    """The user's standing rules.

    Their messages are quoted whole too, but a long story hides a rule.
    """
    for finding in findings_of(stretch.session):
        part = finding.passage.part
        if finding.topic is Topic.RULE and part in stretch:
            entry = quoting(f"{Lead.RULE}{stretch.ref(part)}", finding.passage.text, Section.RULES)
            yield Fact(part.index, Lead.RULE, entry)


def _changed_files(stretch: Stretch, results: Sequence[Part]) -> Iterator[Fact]:
    """The facts that list the changed files.

    A list enters with its first file, so that no file's change is cut before it is named.
    """
    listed = stretch.session.note.text if stretch.session.note else ""
    last = {
        code(name): line.index
        for line, name in _in_trail(stretch, Verb.EDITED)
        if line in stretch and f"{name.lstrip('…')}`" not in listed
    }
    for result in results:
        if result in stretch:
            last.update(dict.fromkeys(files_changed_by(stretch, result), result.index))
    names = sorted(last, key=last.__getitem__)
    for start in range(0, len(names), _FILES_TO_A_LINE):
        yield listing_files(last[names[start]], names[start : start + _FILES_TO_A_LINE])


def _in_trail(stretch: Stretch, verb: Verb) -> Iterator[tuple[Part, str]]:
    """What the lines of an earlier pruning say was done, each with its line."""
    for part in stretch.live:
        if part.purpose is Purpose.TRAIL:
            (tally := Tally()).add(stretch.session, part)
            for deed, (_, outcome) in tally.deeds.items():
                if deed.verb is verb and outcome in (DeedResult.DONE, DeedResult.MENDED):
                    yield part, deed.name


def _commits(stretch: Stretch, results: Sequence[Part]) -> Iterator[Fact]:
    """The facts that tell of commits.

    A slow command's output may come with a later call, so a few more results are searched.
    """
    looks_left = 0
    for result in results:
        looks_left = _LOOKS_FOR_A_COMMIT if _COMMITS.search(_command_of(result)) else looks_left - 1
        if looks_left > 0 and result.tool and not result.tool.paths:
            lines = _COMMIT.findall(without_escapes(result.text[-_LONGEST_SEARCHED_CHARS:]))
            looks_left = 0 if lines else looks_left
            for line in lines if result in stretch else ():
                entry = quoting(
                    f"{Lead.COMMITTED}{stretch.ref(result)}", line.strip(), Section.STATE
                )
                yield Fact(result.index, Lead.COMMITTED, entry)


def _moves(stretch: Stretch, results: Sequence[Part]) -> Iterator[Fact]:
    """The last of each command that moves or publishes a branch, and commits that print nothing."""
    newest: dict[str, Fact] = {}
    for result in results:
        line = _command_of(result)
        if result not in stretch or result.kind is Kind.ERROR:
            continue
        found = _MOVES.search(line) or _COMMITS.search(line)
        if found is None:
            continue
        output = without_escapes(result.text[-_LONGEST_SEARCHED_CHARS:])
        if found.re is _COMMITS and _COMMIT.search(output):
            continue
        label = f"{Lead.RAN} {command(line[found.start(1) :])}{stretch.ref(result)}"
        entry = NoteEntry(Section.STATE, label)
        if address := _ADDRESS.search(output):
            entry = quoting(f"{label}, which printed", address[0], Section.STATE)
        newest[address[0] if address else found[1]] = Fact(result.index, Lead.RAN, entry)
    return iter(newest.values())


def _command_of(result: Part) -> str:
    tool = result.tool
    return tool.target[:_OUTPUT_CHARS] if tool and tool.action is Action.RUN else ""


def _checks_and_failures(stretch: Stretch, results: Sequence[Part]) -> Iterator[Fact]:
    """The last run of each sort of check, and the failures that nothing has put right."""
    failures = {passage.part.index: passage.text for passage in open_errors(stretch.session)}
    changes = [result.index for result in results if files_changed_by(stretch, result)]
    last_runs = {sort: r.index for r in results if r.tool for sort in checks_of(r.tool)}
    for line, name in _in_trail(stretch, Verb.RAN):
        for sort in checks_of(ToolUse("", "", Action.RUN, name)):
            last_runs[sort] = max(line.index, last_runs.get(sort, 0))
    pruned_at = max((p.index for p in stretch.live if p.purpose is Purpose.TRAIL), default=-1)
    newest = max(last_runs.values(), default=0)
    outdated = max((index for index in changes if index < newest), default=-1)
    # An old build or lint says little beside a newer check, but that the tests are old says much.
    checks = {index for sort, index in last_runs.items() if index > outdated or sort == "test"}
    recent = [r[0].index for r in stretch.session.responses if r[0].index < stretch.end]
    recent_start = recent[-_RECENT_RESPONSES:][0] if recent else 0
    for index in {*checks, *(index for index in failures if index >= recent_start)}:
        result = stretch.session.parts[index]
        if result not in stretch or result.tool is None:
            continue
        # What failed may be the part that has been run since, or a check that this call waited for.
        sorts = checks_of(result.tool) if result.tool.action is Action.RUN else last_runs
        is_failure = index in failures or result.kind is Kind.ERROR
        if is_failure and any(last_runs[sort] > index for sort in sorts):
            continue
        call = f"{stretch.call(result.tool)}{stretch.ref(result)}"
        since = "; files were changed after it" if changes and index < changes[-1] else ""
        since += "; later calls had been pruned" if index < pruned_at else ""
        lines = [without_escapes(failures[index])] if index in failures else []
        tallies = [line for line in _tallies(result.text) if line not in lines]
        # Some other step of a command that failed may have counted no errors.
        lines += filter(_COUNTS_FAILURES.search, tallies) if is_failure else tallies
        if is_failure:
            lead, section = Lead.FAILED, Section.OPEN
            label = f"{lead} {call}{'' if index < pruned_at else ', and was not run again'}{since}"
        else:
            lead, section = Lead.CHECKED, Section.STATE
            label = f"{lead} {call}{'' if lines else ', not marked as failed'}{since}"
        quoted = quoting(f"{label}. From its output", "\n".join(lines), section)
        yield Fact(index, lead, quoted if lines else NoteEntry(section, label))


def _tallies(output: str) -> list[str]:
    """The last lines that count passes and failures. A pipe hides the exit code, but not these."""
    lines = map(str.strip, reversed(without_escapes(output[-_OUTPUT_CHARS:]).splitlines()))
    counting = (line for line in lines if len(line) <= _PATH_CHARS and _TALLY.search(line))
    return list(dict.fromkeys(islice(counting, 2)))[::-1]


def _instructions(stretch: Stretch) -> Iterator[Fact]:
    """Skills and injected rules, with the ways to get each again."""
    layers = stretch.session.layers
    for part, tool in _with_loaders(stretch):
        if part not in stretch or layers[part.index] is not Layer.INSTRUCTIONS:
            continue
        name = (
            stretch.call(tool) if tool else f"instructions that start {code(gist(part.text, 80))}"
        )
        ways = ["make that call again"] * bool(tool)
        ways += [f"retrieve ref {part.ref}"] * stretch.is_archived
        advice = " or ".join(ways) or "ask the user for it"
        text = f"{Lead.LOADED} {name}. Its text is cut: {advice} before relying on it."
        yield Fact(part.index, Lead.LOADED, NoteEntry(Section.STATE, text))


def _with_loaders(stretch: Stretch) -> Iterator[tuple[Part, ToolUse | None]]:
    """Each text that could instruct. Some agents send a skill's text after its call's result."""
    launched: list[ToolUse] = []
    for part in stretch.live:
        if part.response is not None:
            launched = []
        elif len(part.text) >= _LEAST_RULES_CHARS and part.kind is not Kind.SUMMARY:
            follows = launched and not part.tool and part.purpose is Purpose.INSTRUCTIONS
            yield part, launched.pop(0) if follows else part.tool
        elif part.tool and part.tool.action is Action.SKILL and part.kind is Kind.TOOL_RESULT:
            launched.append(part.tool)


def _unanswered(stretch: Stretch) -> Iterator[Fact]:
    """The questions put through a tool since the user last spoke."""
    for part in reversed(stretch.live):
        if part.is_users_words:
            return
        is_question = part.tool is not None and part.tool.action is Action.QUESTION
        if is_question and part.kind is Kind.TOOL_CALL and part in stretch:
            label = f"{Lead.UNANSWERED}{stretch.ref(part)}"
            entry = quoting(f"{label}; the assistant asked", part.text.strip(), Section.OPEN)
            name = NoteEntry(Section.OPEN, f"{label}: a question to the user, not quoted")
            yield Fact(part.index, Lead.UNANSWERED, entry, name)
