"""The Schulze method: a beats b where the strongest path from a to b is stronger than the one back."""

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.count.standings import Ranking
from tallytree.elections.count.tally import Tally
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend, run_on
from tallytree.progress import advance, stage


def rank(tally: Tally, draw: object) -> Ranking:
    if tally.is_sparse:
        return Ranking(*tally.on_pairs(lambda pairs: pairs.tiers(tally.strength, advance)))
    from tallytree.kernels.schulze.ranking import tiers

    def run(backend: Backend) -> NDArray[np.int64]:
        links = tally.links(backend)
        with stage("rank", tally.timings):
            return tiers(links.matrix, links.strongest, advance)

    return Ranking(*run_on(tally.backend, run, gpu_pays=cuda.pays(tally.ranking_seconds())))
