"""C++ as tree-sitter reads it, with no build and no preprocessor."""
