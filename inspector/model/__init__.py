"""The types that every layer shares: a session, its parts, and the changes that make a copy.

They open no file themselves, but a `Source` writes copies and `Media` may read from a large log.
"""
