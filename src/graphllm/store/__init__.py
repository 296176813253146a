"""Run folders, resuming, and wandb."""
