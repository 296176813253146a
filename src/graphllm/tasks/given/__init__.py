"""Questions that come ready-made: a user's own lines, or a public benchmark's files."""
