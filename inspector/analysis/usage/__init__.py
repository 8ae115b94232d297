"""Where the context and the money went: by kind and group, by request, and in a compaction."""

from inspector.analysis.usage.breakdown import (
    Context,
    Group,
    Grouping,
    Member,
    groups_of,
    headline,
    present_context,
)
from inspector.analysis.usage.cache_break import CACHE_ASSUMPTIONS, cache_break_of
from inspector.analysis.usage.compaction import Compacted, CompactionReview, review_compaction
from inspector.analysis.usage.composition import (
    CATEGORY_HINTS,
    CATEGORY_NAMES,
    Composition,
    counting_method,
)
from inspector.analysis.usage.cost import (
    PRICE_NOTE,
    REQUEST_HEADINGS,
    Bill,
    Request,
    bill_of,
    describe_totals,
    dollars,
    request_cells,
)
from inspector.analysis.usage.fixed_overhead import OVERHEAD_NAME, SECTION_NAMES, fixed_overhead
from inspector.analysis.usage.list_prices import list_price

__all__ = [
    "CACHE_ASSUMPTIONS",
    "CATEGORY_HINTS",
    "CATEGORY_NAMES",
    "OVERHEAD_NAME",
    "PRICE_NOTE",
    "REQUEST_HEADINGS",
    "SECTION_NAMES",
    "Bill",
    "Compacted",
    "CompactionReview",
    "Composition",
    "Context",
    "Group",
    "Grouping",
    "Member",
    "Request",
    "bill_of",
    "cache_break_of",
    "counting_method",
    "describe_totals",
    "dollars",
    "fixed_overhead",
    "groups_of",
    "headline",
    "list_price",
    "present_context",
    "request_cells",
    "review_compaction",
]
