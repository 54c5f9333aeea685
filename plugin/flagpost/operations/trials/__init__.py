"""Running a project in scratch copies."""
