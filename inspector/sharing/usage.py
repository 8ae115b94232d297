"""Each recorded request as a row for a spreadsheet."""

import csv
import io
import re
from itertools import zip_longest

from inspector.analysis.usage.cost import bill_of
from inspector.analysis.usage.past_requests import past_requests
from inspector.model.labels import describe, one_line
from inspector.model.part import Kind, Presence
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
    "iteration_tokens",
    "inherited",
    "inherited_usd",
)
# Where the list separator is a semicolon, a spreadsheet starts a new cell there, quoted or not.
_FORMULA_START = re.compile(r"""(\A|;)(?=[\s"]*[=+\-@＝＋－＠])""")
# Without it, Excel reads the file in the system's old code page.
_BYTE_ORDER_MARK = "\ufeff"


def usage_csv(
    weights: Weights,
    window: int | None = None,
    *,
    with_text: bool = True,
    as_read: Session | None = None,
) -> str:
    """Writes each recorded request as a row.

    `with_text=False` leaves the columns that come from the session's text empty. `as_read` is the
    session before a repair or a redaction.
    """
    session = weights.session
    priced = bill_of(session, window_for(weights, window).tokens, as_read).requests
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(COLUMNS)
    for number, (request, past) in enumerate(zip_longest(priced, past_requests(session)), 1):
        # No redaction has passed over a subagent's own file.
        is_clean = with_text and (past is not None or as_read in (None, session))
        response = _response_at(session, past.usage.before) if past else ""
        writer.writerow(
            (
                number,
                request.message,
                past.presence if past else Presence.SUBAGENT,
                _inert(request.model or "") if is_clean else "",
                request.input_tokens,
                request.cached_tokens,
                request.cache_write_tokens,
                request.output_tokens,
                request.total_tokens,
                _amount(request.cost),
                request.window,
                request.percent_used,
                _inert(response) if is_clean else "",
                request.iteration_tokens,
                int(request.inherited),
                _amount(request.inherited_cost),
            )
        )
    return _BYTE_ORDER_MARK + output.getvalue()


def _amount(cost: float | None) -> str:
    return "" if cost is None else f"{cost:.6f}"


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
