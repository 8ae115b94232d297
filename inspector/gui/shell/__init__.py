"""The window, its tabs, and the page that arranges the panels."""
