"""Allele profiles, one to a row of a table."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.profiles import codes_of
from tallytree.io.reading import Findings
from tallytree.io.tables.table import Batch
from tallytree.io.tables.table_body import Body

_MOST_LINES = 20


def profile_codes(body: Body, loci: list[int], plan: GraphOptions, findings: Findings) -> NDArray[Any]:
    def coded(batch: Batch) -> tuple[NDArray[Any], pa.Array]:
        """Row by row. A locus that no row of the batch reaches is empty."""
        cells = pa.concat_arrays([batch.cells, pa.repeat("", len(batch))])
        own = cells.take(
            (np.minimum(loci, batch.width) * len(batch) + np.arange(len(batch))[:, None]).ravel()
        )
        own = own.dictionary_encode()
        return own.indices.to_numpy(), own.dictionary

    codes = codes_of(body.map(coded, findings), plan.missing, findings.warnings).reshape(-1, len(loci))
    findings.repairs["missing calls left out of comparisons"] = codes.size - int(np.count_nonzero(codes))
    if sparse := np.flatnonzero(2 * np.count_nonzero(codes, axis=1) < len(loci)).tolist():
        lines = ", ".join(map(str, body.lines(sparse[:_MOST_LINES]))) + ", …" * (len(sparse) > _MOST_LINES)
        findings.warnings.append(
            f"{len(sparse):,} of the profiles lack most of their calls, so they seem near to all others and "
            f"may join clusters that are apart; to leave them out, set skip_lines to {lines}"
        )
    return codes
