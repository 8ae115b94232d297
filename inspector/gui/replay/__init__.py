"""The session replayed under a policy of automatic pruning."""
