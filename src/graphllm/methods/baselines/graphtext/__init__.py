"""GraphText (Zhao et al., 2023, arXiv 2310.01089), the in-context variant."""
