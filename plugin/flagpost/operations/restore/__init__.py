"""Restoring, undoing a restore, and settling a conflict with an editor."""
