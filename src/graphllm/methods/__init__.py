"""The arms of a run: prompts to a model, and controls."""
