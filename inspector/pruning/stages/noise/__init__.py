"""The stages that cut noise, repeats and old reasoning."""
