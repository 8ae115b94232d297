"""Makes a large Claude Code log of a real one, by telling its live conversation over and over."""

import re
import uuid
from functools import partial
from itertools import count
from pathlib import Path

import orjson

from inspector.formats.agents.claude_code.chain import Chain
from inspector.jsonfile.document import load_document

_ID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(toolu|msg|req)_\w{20,}")


def write_repeated(source: Path, path: Path, megabytes: float) -> None:
    """Gives each round ids of its own, and hangs it on the end of the round before."""
    document = load_document(source.read_bytes())
    chain = Chain(document)
    # A boundary would turn all earlier rounds into history.
    live = [at for at in chain.live if not chain.envelopes[at].is_boundary]
    told = sorted({*live, *(at for at in chain.unlinked if at > live[0])})
    leaf = None
    with path.open("wb") as file:
        for number in count():
            renamed = partial(_ID.sub, partial(_id_in_round, number))
            records = {at: orjson.loads(renamed(document.records[at])) for at in told}
            for at in live:
                records[at]["parentUuid"], leaf = leaf, records[at]["uuid"]
            for at, record in records.items():
                if "sessionId" in record:
                    record["sessionId"] = chain.records[at]["sessionId"]
                file.write(orjson.dumps(record) + b"\n")
            if file.tell() >= megabytes * 1e6:
                return


def _id_in_round(number: int, old: re.Match[bytes]) -> bytes:
    new = uuid.uuid5(uuid.NAMESPACE_OID, f"{number}/{old[0].decode()}")
    return old[1] + b"_" + new.hex[:24].encode() if old[1] else str(new).encode()
