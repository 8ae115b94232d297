"""Damages sessions at random, keeping enough of their structure to get past detection."""

import copy
import json
import re
from functools import cache

from inspector.jsonfile.document import load_document
from tests.support import ROOT

ODD_TEXT = "half \ud83d pair, <|endoftext|>, \0\x1b[2J\u2028 Zoë 中文"
JUNK = (
    *(None, True, False, 0, -1, 1, 1.5, 2**63, 10**400, 1e308, float("nan"), float("-inf")),
    *("", " ", "0", "²", "{", "[]", "../..", "9999-99-99T99:99:99Z", "0001-01-01T00:00:00+23:59"),
    *(ODD_TEXT, "<context-note>", "<context-note>\n</context-note>", "data:image/png;base64,iVBO"),
    *([], {}, [None], [[]], [{}], [""], [1], {"": ""}, {ODD_TEXT: 1}, {"type": None}, {"type": []}),
)
_LONGEST_TEXT, _LONGEST_LIST = 700, 30


@cache
def vocabulary():
    """The keys and keywords that the readers know."""
    sources = (ROOT / "inspector" / "formats").rglob("*.py")
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    return sorted(set(re.findall(r'"([$\w-]{2,40})"', code)))


def seed_of(data):
    """A file's records, with long texts and lists shortened so that a run is quick."""

    def shortened(value):
        if isinstance(value, dict):
            return {key: shortened(member) for key, member in value.items()}
        if isinstance(value, list):
            return [shortened(member) for member in value[:_LONGEST_LIST]]
        is_long = isinstance(value, str) and not value.startswith(("{", "["))
        return value[:_LONGEST_TEXT] if is_long else value

    return json.dumps(shortened(load_document(data).values))


def places_in(holder):
    for key, member in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(member, dict | list):
            yield from places_in(member)


def mutated(seed, random):
    records = json.loads(seed)
    for _ in range(random.choice((1, 1, 2, 3, 6))):
        _mutate(records, random)
    data = "".join(json.dumps(record) + "\n" for record in records).encode()
    if random.random() < 0.1:
        start = random.randrange(len(data) + 1)
        noise = random.choice((b"", b"\n", b"\0", b"\xff", b'"', b"\\", b"}", b"\xef\xbb\xbf"))
        data = data[:start] + noise + data[start + random.choice((0, 1, 40, len(data))) :]
    return data


def _mutate(records, random):
    # Choosing a key first gives a rare field the same chance as a common one.
    by_key = {}
    for holder, key in places_in(records):
        by_key.setdefault(key if isinstance(key, str) else 0, []).append((holder, key))
    if not by_key:
        return
    everywhere = list(by_key.values())
    alike = by_key[0] if random.random() < 0.15 else random.choice(everywhere)
    donor, donor_key = random.choice(random.choice((alike, alike, random.choice(everywhere))))
    word = random.choice(vocabulary())
    value = copy.deepcopy(random.choice((random.choice(JUNK), donor[donor_key]) * 2 + (word,)))
    change = random.choice(("set", "set", "set", "delete", "add", "append"))
    is_wholesale = random.random() < 0.25 and isinstance(alike[0][0], dict)
    for holder, key in alike if is_wholesale else [random.choice(alike)]:
        if change == "delete":
            del holder[key]
        elif change == "add" and isinstance(holder, list):
            holder.insert(key, copy.deepcopy(value))
        elif change == "add":
            holder[word] = copy.deepcopy(value)
        elif change == "append" and isinstance(holder[key], str):
            holder[key] += ODD_TEXT
        else:
            holder[key] = copy.deepcopy(value)
