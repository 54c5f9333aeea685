"""One widget for each kind of comparison."""
