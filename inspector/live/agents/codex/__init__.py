"""Codex, through command hooks before and after its compaction, which no hook can replace."""

NAME = "codex"
TOOL = "mcp__session_inspector__retrieve"
