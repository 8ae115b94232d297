"""Bedrock Converse: a request body or a bare list, which is also how Strands holds its messages.

https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_Converse.html

Traps: a block has no type, only the key that holds it; some models refuse two messages of one role
in a row; in a running program, media is `bytes`; Strands trusts the last usage that it finds.
"""

from inspector.formats.lists.bedrock_converse.source import NAME, TITLE, read, score

__all__ = ["NAME", "TITLE", "read", "score"]
