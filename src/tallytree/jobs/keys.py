"""The names in the store that several modules use."""

# Job ids, by when on the `Clock` the sweeper next looks at each. A job is here while it stores anything.
DUE = "tallytree:due"
# Present where something was deleted that the store's append-only file may still hold.
DELETED = "tallytree:deleted"
# The id of each job that ends or is deleted is published here.
JOB_EVENTS_CHANNEL = "tallytree:endings"


def job_key(job_id: str) -> str:
    return f"tallytree:job:{job_id}"
