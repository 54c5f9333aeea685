"""Finding the change that broke a project: the states to search, the search, and its judges."""
