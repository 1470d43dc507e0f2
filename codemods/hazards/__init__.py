"""One file for each reason to leave code alone. `guards` asks them all."""
