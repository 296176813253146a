"""Searching for the best encoding on validation graphs, and testing the winner."""
