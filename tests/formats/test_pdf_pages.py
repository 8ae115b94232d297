import base64
import struct
import zlib

import pytest

from inspector.formats.kit.media import inline_document


def objects(pages):
    kids = b" ".join(b"%d 0 R" % (3 + n) for n in range(pages))
    tree = b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, kids)
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>"
    return [b"<</Type/Catalog/Pages 2 0 R>>", tree, *[page] * pages]


def compressed_pdf(pages):
    """A PDF 1.5 whose pages lie in a compressed stream, as most programs write them."""
    index, body = b"", b""
    for number, item in enumerate(items := objects(pages), 1):
        index += b"%d %d " % (number, len(body))
        body += item + b"\n"
    packed, count = zlib.compress(index + body), len(items)
    pdf = b"%PDF-1.5\n"
    rows = [(0, 0, 65535), *((2, count + 1, n) for n in range(count)), (1, len(pdf), 0)]
    pdf += b"%d 0 obj\n<</Type/ObjStm/N %d/First %d" % (count + 1, count, len(index))
    pdf += b"/Filter/FlateDecode/Length %d>>\nstream\n" % len(packed)
    pdf += packed + b"\nendstream\nendobj\n"
    start = len(pdf)
    table = b"".join(struct.pack(">BIH", *row) for row in [*rows, (1, start, 0)])
    pdf += b"%d 0 obj\n<</Type/XRef/Size %d/W[1 4 2]/Root 1 0 R" % (count + 2, count + 3)
    pdf += b"/Length %d>>\nstream\n%s\nendstream\nendobj\n" % (len(table), table)
    return pdf + b"startxref\n%d\n%%%%EOF" % start


def pdf_without_index(pages):
    numbered = (b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects(pages), 1))
    return b"%PDF-1.4\n" + b"".join(numbered) + b"trailer<</Root 1 0 R>>\n%%EOF"


@pytest.mark.parametrize(
    ("content", "pages"),
    [
        (compressed_pdf(111), 111),
        (pdf_without_index(101), 101),
        (compressed_pdf(111)[:300], 1),
        (b"no document", 1),
    ],
    ids=["compressed", "no index", "cut short", "not a PDF"],
)
def test_the_pages_of_a_document_are_counted_quietly(content, pages, caplog):
    description, media = inline_document(base64.b64encode(content).decode())
    assert media.pages == pages
    assert f"about {pages} page" in description
    assert not caplog.records
