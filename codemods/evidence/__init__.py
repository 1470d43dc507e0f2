"""One module for each source of evidence about a slot."""
