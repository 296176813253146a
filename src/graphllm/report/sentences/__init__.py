"""Every sentence about results: verdicts, their caveats, and notes."""
