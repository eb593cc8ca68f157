"""What `tallytree serve` runs and keeps alive: the store, the workers and the API."""
