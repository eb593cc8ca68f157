"""Writes a small data folder in today's format: `python -m tests.jobs.write_data_folder`.

Run it once for each released format. The folders of earlier formats stay as they are.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from tallytree.stored_format import FORMAT_VERSION
from tests.workers.running import ASYNC, PATIENT, WIDE, serving, until

KEY = "archive"
SIGNED = {"Authorization": f"Bearer {KEY}"}
_CENTURY = 100 * 365 * 24 * 60 * 60
SETTINGS = {"api_keys": KEY, "retention_seconds": _CENTURY, "queue_seconds": _CENTURY}
BALLOTS = "4: Ash > Birch > Cedar\n3: Birch > Cedar > Ash\n2: Cedar > Ash > Birch\n"
ROADS = "source,target,weight\nmill,barn,1.5\nmill,well,4\nbarn,well,2\n"


def post(service, path, name, content, headers=PATIENT):
    headers = headers | SIGNED | {"Idempotency-Key": name}
    return service.http.post(path, files={"file": (name, content)}, headers=headers)


def write(folder):
    with serving(folder, max_stored_edge_bytes=0, **SETTINGS) as service:
        post(service, "/v1/elections", "done.txt", BALLOTS)
        post(service, "/v1/elections", "wide.txt", WIDE)
        post(service, "/v1/elections", "failed.txt", "Ash > Ash")
        post(service, "/v1/spanning-trees", "roads.csv", ROADS)
    with serving(folder, workers=0, **SETTINGS) as service:
        post(service, "/v1/elections", "queued.txt", "Elm > Ash", ASYNC)
        redis = service.context.redis
        redis.config_set("aof-use-rdb-preamble", "no")  # plain commands, which every server reads
        redis.bgrewriteaof()
        until(lambda: not list(folder.glob("store/*/*.rdb")))


if __name__ == "__main__":
    target = Path(__file__).parent / f"format_{FORMAT_VERSION}"
    with TemporaryDirectory() as scratch:
        write(Path(scratch))
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(scratch, target, ignore=shutil.ignore_patterns("*.log", "lock", "room", "*.sock"))
    (target / ".gitattributes").write_text("* -text\n")
