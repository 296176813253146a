"""Where graphs come from, and how samples are drawn from them."""
