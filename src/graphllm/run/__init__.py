"""An experiment, the session that holds its resources, and the runner of its episodes."""
