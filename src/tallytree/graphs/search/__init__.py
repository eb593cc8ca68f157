"""The search for the forest of a graph or of points."""
