"""The look of the window, and the small widgets that panels share."""
