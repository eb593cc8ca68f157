"""What follows from a tree: its clusters, dendrogram, bottlenecks and uniqueness."""
