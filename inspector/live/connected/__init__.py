"""What all connected agents share: a session's policy, its batches, and the plug-in's files."""
