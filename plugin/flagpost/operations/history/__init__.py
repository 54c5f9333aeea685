"""Conversations and snapshots: reading, pinning, exporting, checking and cleaning them up."""
