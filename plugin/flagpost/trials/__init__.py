"""Scratch copies of a project, and running things in them, away from the project and its saves."""
