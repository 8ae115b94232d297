"""An export beside its original."""
