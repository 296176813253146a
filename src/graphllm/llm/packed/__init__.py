"""Running many sequences through a model as one row of tokens, with no padding."""
