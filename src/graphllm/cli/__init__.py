"""One module a command. Only this package sees the whole config."""
