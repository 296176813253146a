"""A run's settings, arms and identity. Nothing here reads the command line or imports torch."""
