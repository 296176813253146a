"""Metrics and paired statistics, computed from records alone."""
