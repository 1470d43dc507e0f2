"""stubs, doctests, rename and typetests on real releases."""
