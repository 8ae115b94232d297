"""Each recorded request as a row for a spreadsheet."""

import csv
import io
import re

from inspector.analysis.usage.cost import requests_of
from inspector.analysis.usage.past_requests import past_requests
from inspector.model.labels import describe, one_line
from inspector.model.part import Kind
from inspector.model.session import Session
from inspector.tokens.weights import Weights
from inspector.tokens.window import window_for

COLUMNS = (
    "request",
    "message",
    "presence",
    "model",
    "input_tokens",
    "cached_tokens",
    "cache_write_tokens",
    "output_tokens",
    "total_tokens",
    "list_price_usd",
    "window",
    "percent_used",
    "response",
)
# Where the list separator is a semicolon, a spreadsheet starts a new cell there, quoted or not.
_FORMULA_START = re.compile(r"""(\A|;)(?=[\s"]*[=+\-@＝＋－＠])""")
# Without it, Excel reads the file in the system's old code page.
_BYTE_ORDER_MARK = "\ufeff"


def usage_csv(weights: Weights, window: int | None = None, *, with_text: bool = True) -> str:
    """Writes each recorded request as a row.

    `with_text=False` leaves the columns that come from the session's text empty.
    """
    session = weights.session
    priced = requests_of(session, window_for(weights, window).tokens)
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(COLUMNS)
    for number, (request, past) in enumerate(zip(priced, past_requests(session), strict=True), 1):
        model, response = request.model or "", _response_at(session, past.usage.before)
        writer.writerow(
            (
                number,
                request.message,
                past.presence,
                _inert(model) if with_text else "",
                request.input_tokens,
                request.cached_tokens,
                past.usage.cache_write_tokens,
                request.output_tokens,
                request.total_tokens,
                "" if request.cost is None else f"{request.cost:.6f}",
                request.window,
                request.percent_used,
                _inert(response) if with_text else "",
            )
        )
    return _BYTE_ORDER_MARK + output.getvalue()


def _response_at(session: Session, index: int) -> str:
    for position in range(index, len(session.parts)):
        part = session.parts[position]
        if part.response is None:
            break
        if part.kind is not Kind.REASONING:
            return describe(part, session.working_folder)
    return ""


def _inert(text: str) -> str:
    """Makes a text safe for a spreadsheet's cell.

    An apostrophe keeps a spreadsheet from running text as a formula.
    """
    return _FORMULA_START.sub(r"\1'", one_line(text, 200))
