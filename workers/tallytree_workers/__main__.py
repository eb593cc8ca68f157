"""One worker, as `tallytree serve` starts it: the queue is the argument, the settings are variables."""

import sys
from typing import cast

from tallytree.jobs.settings import Settings
from tallytree.jobs.worker_registry import QueueName
from tallytree_workers.worker import run_worker

if __name__ == "__main__":
    sys.exit(run_worker(Settings(), cast(QueueName, sys.argv[1])))
