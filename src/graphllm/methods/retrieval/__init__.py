"""`solver=retrieve`: showing the part of a graph that a question needs."""
