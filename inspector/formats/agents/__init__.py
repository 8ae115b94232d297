"""The logs of coding agents, a package for each."""
