"""A campaign: the task list kept in step with the code, and the next pull requests."""
