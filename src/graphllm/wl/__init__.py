"""Ordered Weisfeiler-Leman labels and their colours."""
