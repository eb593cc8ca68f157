"""The routes of the API, one subject in a file."""
