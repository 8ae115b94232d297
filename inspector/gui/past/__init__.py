"""The context as it was: at a request, before a compaction, before an export."""
