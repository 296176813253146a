"""Questions about graphs: queries, gold answers, and reading a model's answer."""
