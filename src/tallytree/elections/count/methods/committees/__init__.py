"""What the committee methods share: the strength of a committee, exact paths, ties and limits."""
