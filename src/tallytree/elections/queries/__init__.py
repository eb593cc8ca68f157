"""What can be said about a result: why it is so, and whether other rules would change it."""
