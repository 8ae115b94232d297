"""The head of a page: what fills the context, what will go, and how to carry on."""
