"""Spanning trees of points, whose distances are never all stored."""
