"""The vendors' own blocks and items, which several formats hold."""
