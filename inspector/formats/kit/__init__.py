"""What readers and writers are built from."""
