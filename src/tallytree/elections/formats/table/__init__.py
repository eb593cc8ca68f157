"""Ballot tables. They are the last resort, so their many rules load only once a file is taken for one."""

from tallytree.elections.formats import REGISTRY
from tallytree.io.registry import Format, Match
from tallytree.io.sniff.open_table import TABLE_ALIASES, TABLE_MAGIC
from tallytree.queries import deferred

_read = deferred(f"{__name__}.read:read")
REGISTRY.register(
    Format("table", lambda *_: Match.LAST_RESORT, _read, aliases=TABLE_ALIASES, magic=TABLE_MAGIC)
)
