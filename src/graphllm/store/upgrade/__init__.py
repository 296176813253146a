"""Reading what earlier releases stored. No other module knows of their formats."""
