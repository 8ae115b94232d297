"""The main view: one scrolling transcript, with the cuts shown in place."""
