"""The field's algorithmic tasks, each with its generator and its verifier."""
