"""Training on whole episodes of a solver, such as `tools` or `code`."""
