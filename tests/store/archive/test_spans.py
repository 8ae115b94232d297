"""One ref for many dropped calls leads to any of them in a second query."""

import json
import re

from msgspec import structs

from inspector.engine.opened_file import weigh_file
from inspector.model.part import Kind, Purpose
from inspector.store.archive import Archive, CutText
from tests.builders import assistant, call, exchange, result, user
from tests.store.archive.sessions import archive_of, chat, output, pruned, saved, turns, whole
from tests.support import session_of

OLD, NEW = "1234abcd" * 2, "5678abcd" * 2


def stored(messages, archive=None, digest=OLD, before=()):
    archive, parts = (
        archive or Archive(),
        (*before, *session_of([user("Task"), *messages]).live[1:]),
    )
    archive.store(CutText(parts, {digest: parts}))
    return archive


def test_forty_calls_open_with_an_index_that_leads_to_each_output():
    archive = stored(turns("apple", 40))
    index = archive.retrieve(OLD[:8])
    refs = re.findall(r"Bash run apple-(\d+): input ref \w{8}; output ref (\w{8})", index.text)
    assert [archive.retrieve(ref).text for _, ref in refs] == [
        output("apple", n) for n in range(40)
    ]
    assert "compiled" not in index.text
    rest = "".join(archive.retrieve(OLD[:8], page).text for page in range(2, index.pages + 1))
    assert all(output("apple", n) in rest for n in range(40))


def test_parallel_calls_keep_their_own_results_and_failures():
    calls = assistant(call("a", command="make"), call("b", command="make test"))
    results = user(result("b", "boom", failed=True), result("a", output("apple", 0) * 2))
    archive = stored([calls, results])
    [ref] = re.findall(r"make test: input ref \w+; error ref (\w+)", archive.retrieve(OLD).text)
    assert archive.retrieve(ref).text == "boom"


def test_what_fits_a_page_comes_whole():
    found = stored(exchange("a", "first") + exchange("b", "second")).retrieve(OLD[:8])
    assert (found.pages, re.findall("first|second|index", found.text)) == (1, ["first", "second"])


def test_an_earlier_line_gives_way_to_its_calls_and_its_own_ref_still_resolves():
    archive = stored(exchange("a", "first"))
    [part] = session_of([user("Task")]).live
    text = f"[pruned: 1 call: ran run a; ref {OLD[:8]}]"
    line = structs.replace(part, kind=Kind.INJECTED, purpose=Purpose.TRAIL, text=text)
    stored(exchange("b", "second"), archive, NEW, [line])
    assert re.findall("first|second|pruned", archive.retrieve(NEW[:8]).text) == ["first", "second"]
    assert re.findall("first|second", archive.retrieve(OLD[:8]).text) == ["first"]


def trail_refs(copy):
    lines = (part.text for part in weigh_file(copy).session.live if part.purpose is Purpose.TRAIL)
    return [re.search(r"ref (\w{8})\]", line)[1] for line in lines]


def test_the_trail_refs_of_every_round_lead_to_the_dropped_output(tmp_path):
    first = pruned(chat(tmp_path / "source.json", "apple"), "first", budget="45%")
    grown = [*json.loads(first.read_text())["messages"], user("Go on."), *turns("pear", 20)]
    second = pruned(saved(first, [*grown, assistant("Done.")]), "second", budget="20%")
    for copy, words in ((first, ["apple"]), (second, ["apple", "pear"])):
        told = "".join(whole(ref, archive_of(second)) for ref in trail_refs(copy))
        kept = "".join(part.text for part in weigh_file(copy).session.live)
        gone = [(w, n) for w in words for n in range(10) if f'run {w}-{n}"' not in kept]
        assert gone
        assert all(output(word, n) in told for word, n in gone)
