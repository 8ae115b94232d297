"""A toy stage and a toy format, which show that each is one module and one registration."""
