"""Checkpoints and turns: sending a prompt, or wrapping one that runs elsewhere."""
