"""LLaGA (Chen et al., 2024, arXiv 2402.08170)."""
