"""The count: from ballots and rules to an order, and who takes the seats."""
