"""Points to cluster, and a way to compare clusters."""

import numpy as np
from sklearn import datasets


def noisy_blobs(seed, dimensions=2):
    blobs, _ = datasets.make_blobs(500, dimensions, centers=6, cluster_std=0.8, random_state=seed)
    return np.vstack([blobs, np.random.default_rng(seed).uniform(-12, 12, (100, dimensions))])


def groups(labels):
    """The noise, and the clusters without their numbers."""
    members = {label: frozenset(np.flatnonzero(np.equal(labels, label))) for label in set(labels)}
    return members.pop(-1, None), set(members.values())
