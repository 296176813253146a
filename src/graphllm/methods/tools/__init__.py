"""`solver=tools`: a model that looks at a graph by calling functions."""
