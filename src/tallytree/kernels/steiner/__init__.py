"""Joining sites: the Steiner tree problem in a graph. All of it is in exact integers."""
