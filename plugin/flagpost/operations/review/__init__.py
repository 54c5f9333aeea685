"""Looking at what changed."""
