"""What an archive answers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.errors import UsageError
from inspector.model.part import Kind, Part
from inspector.pruning.text.search import rank
from inspector.store.archive import Archive, CutText
from inspector.store.archive.pages import PAGE_CHARS
from tests.builders import log_lines
from tests.store.archive.sessions import holding

ANY_TEXT = st.text(st.characters() | st.sampled_from("\0\ud83d\"'*^:(){}-\r\n\x1b"), min_size=1)


def refs(archive, query, page=1):
    return [match.ref for match in archive.retrieve(query, page).matches]


@settings(max_examples=150)
@given(ANY_TEXT, ANY_TEXT)
def test_any_text_comes_back_exactly_and_any_query_is_answered(text, query):
    archive, part = Archive(), Part(0, "p", Kind.TOOL_RESULT, "user", f"{text} {query}")
    archive.store(CutText((part,)))
    assert archive.retrieve(part.ref).text == part.text
    if query.strip():
        assert refs(archive, query) == [part.ref]
        assert archive.queries()[0].query == query.strip()


@pytest.mark.parametrize("text", [log_lines(1000), "x" * 30_000, "é\r\n" * 9000])
def test_pages_are_bounded_and_join_up(text):
    archive, [part] = holding(text)
    count = archive.retrieve(part.ref).pages
    pages = [archive.retrieve(part.ref, page).text for page in range(1, count + 1)]
    assert "".join(pages) == text
    assert max(map(len, pages)) <= PAGE_CHARS
    assert "page 2 has more" in archive.retrieve(part.ref).as_text()
    with pytest.raises(UsageError, match=f"has {count} pages"):
        archive.retrieve(part.ref, count + 1)


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("src/db/pool.py", 1),
        ("pool.py:41", 1),
        ("!==", 2),
        ("UserBy", 2),
        ("why was the connection timing out", 3),
        ("NOT NULL", 4),
        ("连接", 5),
    ],
)
def test_the_best_match_comes_first(query, best):
    archive, parts = holding(
        "py py pool pool db db src src null not 41",
        "Traceback in src/db/pool.py:41",
        "if (getUserById(id) !== undefined)",
        "connections timed out after 30 s",
        "name text NOT NULL",
        "无法连接数据库",
    )
    assert refs(archive, query)[0] == parts[best].ref


def test_a_match_shows_the_place_and_names_its_page():
    archive, [part] = holding(f"{log_lines(400)}\nthe Vault key rotated\n{log_lines(400)}")
    [match] = archive.retrieve("rotating vault keys").matches
    assert "the Vault key rotated" in match.excerpt
    assert match.page > 1
    assert "the Vault key rotated" in archive.retrieve(part.ref, match.page).text


def test_matches_are_paged_without_gaps():
    archive, parts = holding(*(f"needle {n}\n{log_lines(50)}" for n in range(20)))
    first = archive.retrieve("needle")
    found = [ref for page in range(1, first.pages + 1) for ref in refs(archive, "needle", page)]
    assert sorted(found) == sorted(part.ref for part in parts)
    assert len(first.as_text()) < PAGE_CHARS


def test_two_texts_with_one_ref_are_told_apart():
    seen = {}
    for number in range(1_000_000):
        part = Part(number, "p", Kind.TOOL_RESULT, "user", str(number))
        if (twin := seen.setdefault(part.ref, part)) is not part:
            break
    archive = Archive()
    archive.store(CutText((twin, part)))
    assert [archive.retrieve(ref).text for ref in refs(archive, part.ref)] == [twin.text, part.text]


def test_a_ref_may_bring_its_mark_along_and_an_unknown_one_is_a_word():
    archive, [part] = holding("commit 0123abcd")
    assert archive.retrieve(f"ref {part.ref}]").text == part.text
    assert refs(archive, "0123abcd") == [part.ref]


def test_the_log_holds_each_query_and_what_it_returned():
    archive, [part] = holding("alpha")
    for query in ("alpha", "omega", part.ref):
        archive.retrieve(query)
    archive.browse("alpha", 10)
    assert [(q.query, q.refs, q.chars) for q in archive.queries()] == [
        (part.ref, [part.ref], 5),
        ("omega", [], 0),
        ("alpha", [part.ref], 5),
    ]


def test_texts_are_ranked_without_an_archive():
    assert rank(["db", "nothing", "see src/db.py", "tax in src/db.py"], "tax src/db.py") == [3, 2]
    assert rank(["a"], "?!") == []
