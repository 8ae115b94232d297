"""How much is read. Each limit lies far above real sessions; docs/formats.md lists them."""

MIB = 1 << 20
GIB = 1 << 30

FILE_BYTES = 8 * GIB
"""Of a file, of what is piped in, and of what a gzip or zstd file unpacks to."""
PACKING_RATIO = 200
PACKING_RATIO_FROM_BYTES = 256 * MIB
"""A packed file may unpack to this much whatever its own size."""
RECORD_BYTES = 1 * GIB
"""Of one line, or of a file that is not one record to a line."""
NESTING = 200
"""Arrays and objects within each other. orjson cannot write more than 254."""
ON_DISK_BYTES = 32 * MIB
"""No limit: a file above this size is left on disk, and not held whole."""
PIECE_BYTES = 1 * MIB
"""No limit: a file that is one value of over twice this size is split at the members of each
array or object that is over this size."""
BROKEN_LINES = 100_000
IMAGE_SIDE_PX = 100_000


def size_in_words(size_bytes: int) -> str:
    unit, name = (GIB, "GiB") if size_bytes >= GIB else (MIB, "MiB")
    return f"{size_bytes / unit:,.1f}".removesuffix(".0") + f" {name}"
