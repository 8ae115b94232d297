"""The formats that are a plain list of messages, a module for each."""
