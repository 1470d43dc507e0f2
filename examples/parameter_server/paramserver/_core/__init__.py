"""The implementation. Import these names from `paramserver.static`."""
