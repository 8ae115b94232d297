"""One open session, from its file to its export, as every front end drives it."""
