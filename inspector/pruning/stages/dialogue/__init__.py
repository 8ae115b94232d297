"""The stages that cut instructions, answers and whole turns."""
