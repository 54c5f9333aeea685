"""The machine's projects and preferences."""
