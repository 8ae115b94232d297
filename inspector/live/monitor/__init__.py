"""All that the window needs to connect agents and to follow their sessions. It imports no Qt."""

from inspector.live.connections import Connection, connect, connections, disconnect
from inspector.live.monitor.batch_places import PastBatch, past_batches
from inspector.live.monitor.followed import Followed, follow, running_sessions
from inspector.live.trigger import Sizes
from inspector.store.connected.log import log_path, read_log
from inspector.store.connected.records import Batch, Cause, Outcome
from inspector.store.connected.settings import PolicySettings, save_policy, saved_policies

__all__ = [
    "Batch",
    "Cause",
    "Connection",
    "Followed",
    "Outcome",
    "PastBatch",
    "PolicySettings",
    "Sizes",
    "connect",
    "connections",
    "disconnect",
    "follow",
    "log_path",
    "past_batches",
    "read_log",
    "running_sessions",
    "save_policy",
    "saved_policies",
]
