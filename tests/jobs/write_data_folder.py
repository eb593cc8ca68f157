"""Writes a small data folder in today's format: `python -m tests.jobs.write_data_folder`.

Run it once for each released format. The folders of earlier formats stay as they are.
"""

import gzip
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tallytree.elections.report import WHOLLY_LISTED
from tallytree.stored_format import FORMAT_VERSION
from tests.graphs.formats.maps.drawn import geojson
from tests.workers.running import ASYNC, PATIENT, WIDE, serving, until

KEY = "archive"
SIGNED = {"Authorization": f"Bearer {KEY}"}
_CENTURY = 100 * 365 * 24 * 60 * 60
SETTINGS = {"api_keys": KEY, "retention_seconds": _CENTURY, "queue_seconds": _CENTURY}
BALLOTS = "4: Ash > Birch > Cedar\n3: Birch > Cedar > Ash\n2: Cedar > Ash > Birch\n"
ROADS = "source,target,weight\nmill,barn,1.5\nmill,well,4\nbarn,well,2\n"
MEETING = "Chair [Ash],Chair [Elm],Board [Oak],Board [Fir],Board [Yew]\n1,2,3,1,2\n1,2,3,2,1\n2,1,3,1,2\n"
SPOTS = "name,x,y\na,0,0\nb,0,1\nc,1,0\nd,50,0\ne,50,1\nf,51,0\n"
DISTRICT = "LINESTRING (0 0, 0 30, 40 30, 90 30)", ("POINT (0 0)", {"name": "mill"}), "POINT (40 35)"
# Shared links, as their holders keep them.
LINKS = "links.txt"


def post(service, path, name, content, headers=PATIENT, **options):
    headers = headers | SIGNED | {"Idempotency-Key": name}
    return service.http.post(path, params=options, files={"file": (name, content)}, headers=headers)


def write_other_kinds(service, folder):
    """Those that keep parts of their own."""
    elections, trees = partial(post, service, "/v1/elections"), partial(post, service, "/v1/spanning-trees")
    meeting = elections("meeting.csv", MEETING, all_questions=True, per_question="Board:seats=2").json()
    shared = service.http.post(meeting["links"]["self"] + "/share", headers=SIGNED)
    (folder / LINKS).write_text(shared.json()["url"].rpartition("/")[2] + "\n")
    battles = "".join(f"a{n},b{n}\n" for n in range(WHOLLY_LISTED // 2 + 1))
    elections("battles.csv.gz", gzip.compress(f"winner,loser\n{battles}".encode()))
    trees("days.csv", "day,from,to,km\nMon,a,b,1\nTue,a,b,2\nTue,b,c,4\n", graph_column="day")
    trees("district.geojson", geojson(*DISTRICT), sites="points")
    spots = trees("spots.csv", SPOTS).json()
    service.http.get(spots["links"]["clusters"], params={"min_cluster_size": 3}, headers=PATIENT | SIGNED)


def write(folder):
    with serving(folder, max_stored_edge_bytes=0, **SETTINGS) as service:
        post(service, "/v1/elections", "done.txt", BALLOTS)
        post(service, "/v1/elections", "wide.txt", WIDE)
        post(service, "/v1/elections", "failed.txt", "Ash > Ash")
        post(service, "/v1/spanning-trees", "roads.csv", ROADS)
        write_other_kinds(service, folder)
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
