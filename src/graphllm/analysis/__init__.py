"""Metrics and tables, computed from records alone."""
