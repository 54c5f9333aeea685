"""What a file is, and how its versions are compared and merged. `registry` has the table."""
