"""The loop from a job's plan to its results."""
