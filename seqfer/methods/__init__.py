"""One file for each method: a docstring whose first line sums it up, and a `METHOD`."""
