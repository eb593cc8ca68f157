"""Bytes to text, and text to a table, for both kinds of file."""
