"""From verified edits to pull requests: batches, git and GitHub."""
