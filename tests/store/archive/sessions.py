"""Small sessions with text worth cutting, and what their copies say about retrieving it."""

import json
import re
from pathlib import Path

from inspector import api
from inspector.api.archive import retrieve
from inspector.engine.derived import derive
from inspector.engine.opened_file import open_file, weigh_file
from inspector.pruning.note.entries import Section, parse_note
from inspector.pruning.plan import plan_for
from inspector.pruning.presets import AGGRESSIVE
from inspector.store.archive import Archive, CutText
from tests.builders import ClaudeLog, assistant, call, exchange, log_lines, result, user
from tests.support import session_of


def output(word, number):
    return f"{log_lines(60, f'a{number}')}\nfound {word}{number}\n{log_lines(60, f'b{number}')}"


def turns(word, count=10):
    return [m for n in range(count) for m in exchange(f"{word}-{n}", output(word, n))]


def saved(path, messages):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"messages": messages}))
    return path


def chat(path, word):
    return saved(path, [user("Mend the build."), *turns(word), assistant("Done.")])


def agent_session(folder, project, word):
    log = ClaudeLog().user("task", "Mend the build.")
    for n in range(10):
        log.assistant(f"c{n}", call(f"t{n}")).user(f"r{n}", result(f"t{n}", output(word, n)))
    for record in log.assistant("end").records:
        record["cwd"] = str(project)
    folder.mkdir(parents=True, exist_ok=True)
    return log.saved(folder)


def pruned(source, name="copy", **arguments):
    target = source.with_name(name + source.suffix)
    return Path(api.prune(source, output=target, **{"budget": "40%", **arguments}).output)


def plan_of(source, choices=AGGRESSIVE.choices):
    return plan_for(derive(open_file(source), choices).cascade, choices.budget)


def command_in(copy):
    entries = parse_note(weigh_file(copy).session.note.text)
    [instruction] = [entry.text for entry in entries if entry.section is Section.RETRIEVAL]
    return instruction.split("`")[1].removesuffix(" 'REF or words'")


def archive_of(copy):
    return re.findall("[0-9a-f]{12}", command_in(copy))[-1]


def cut_parts(source, copy):
    kept = {part.text for part in weigh_file(copy).session.live}
    parts = [part for part in weigh_file(source).session.live if part.text not in kept]
    assert parts
    return [part for part in parts if part.text]


def whole(ref, archive):
    pages = range(1, retrieve(ref, archive=archive).pages + 1)
    return "".join(retrieve(ref, archive=archive, page=page).text for page in pages)


def holding(*texts, path=None):
    """An archive of these tool outputs, and their parts."""
    messages = [m for n, text in enumerate(texts) for m in exchange(f"t{n}", text)]
    parts = session_of([user("Task"), *messages]).live[2::2]
    archive = Archive(path)
    archive.store(CutText(parts))
    return archive, parts
