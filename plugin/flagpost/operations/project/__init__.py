"""The project as a whole: its status, coverage and set-up."""
