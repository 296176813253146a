"""What it takes to make Hydra's command line behave: its parser, errors, search path and sweeps."""
