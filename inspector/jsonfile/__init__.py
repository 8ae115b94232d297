"""From bytes to JSON records, and patches to them that leave all else as it is."""
