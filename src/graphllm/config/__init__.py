"""Settings, arms and a run's identity. Nothing here needs argv, Hydra's state or torch."""
