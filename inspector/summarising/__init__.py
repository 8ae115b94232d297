"""Summaries that a model writes, at an endpoint that the user names. The only network use.

Here is the endpoint. `model_summary` is imported by itself, since asyncio would slow every start.
"""

from inspector.summarising.endpoint import DEFAULT_WINDOW, LEAST_WINDOW, Endpoint
from inspector.summarising.last_endpoint import remember_endpoint, remembered_endpoint

__all__ = ["DEFAULT_WINDOW", "LEAST_WINDOW", "Endpoint", "remember_endpoint", "remembered_endpoint"]
