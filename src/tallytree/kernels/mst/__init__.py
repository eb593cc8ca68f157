"""Spanning forests of edge lists on the CPU, one algorithm in a file."""
