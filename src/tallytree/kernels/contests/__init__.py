"""Kernels that count one contest on one core, so that thousands of contests can share the cores."""
