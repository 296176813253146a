"""The ReGraph paper's formats, each with a writer and a reader. None of this imports torch."""
