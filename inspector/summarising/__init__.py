"""Summaries that a model writes, at an endpoint or in the user's own agent. The only network use.

Here is who writes. `model_summary` is imported by itself, since asyncio would slow every start.
"""

from inspector.summarising.endpoint import DEFAULT_WINDOW, LEAST_WINDOW, Endpoint
from inspector.summarising.last_endpoint import remember_endpoint, remembered_endpoint
from inspector.summarising.own_agent import AGENT_TITLES, OwnAgent, Summariser, writer_name

__all__ = [
    "AGENT_TITLES",
    "DEFAULT_WINDOW",
    "LEAST_WINDOW",
    "Endpoint",
    "OwnAgent",
    "Summariser",
    "remember_endpoint",
    "remembered_endpoint",
    "writer_name",
]
