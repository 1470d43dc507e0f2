"""How many annotations match the ones that the authors wrote."""
