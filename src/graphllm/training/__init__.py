"""ReGraph's training: rewards, a supervised warm-up, and GRPO, on TRL's trainers."""
