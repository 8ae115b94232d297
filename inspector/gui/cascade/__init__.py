"""The preset, the budget and the stages."""
