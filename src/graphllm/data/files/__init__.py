"""Reading a user's own graph, its classes and its split."""
