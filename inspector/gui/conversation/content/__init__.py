"""What the conversation holds: its rows, and the lines, texts and pictures of each."""
