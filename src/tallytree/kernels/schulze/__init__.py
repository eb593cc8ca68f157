"""From marks to counts, links, tiers and strongest paths."""
