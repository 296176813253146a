"""Ways of writing a graph down."""
