"""The index: files, modules, symbols, classes and public paths."""
