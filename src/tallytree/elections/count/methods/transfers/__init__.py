"""What the counts by transferable votes share: their stages, their ties, and the account of them."""
