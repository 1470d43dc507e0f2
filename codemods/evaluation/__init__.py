"""The types of expressions, given the slots that are known so far."""
