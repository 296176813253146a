"""One for All (Liu et al., 2023, arXiv 2310.00149)."""
