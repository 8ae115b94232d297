"""The installed agents' sessions as a list to choose from: its entries, and their text."""
