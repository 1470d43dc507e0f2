"""Source in, proposals out. No git, network or subprocess."""
