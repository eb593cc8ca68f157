"""Kernels over the bytes of text."""
