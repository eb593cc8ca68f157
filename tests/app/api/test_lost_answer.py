"""A job whose POST was never answered is found by its idempotency key."""

from uuid import uuid4


def test_a_job_is_listed_by_its_random_key_until_it_is_deleted(http):
    def listed(path, key):
        return [job["id"] for job in http.get(path, params={"idempotency_key": key}).json()["jobs"]]

    key = str(uuid4())
    job = http.post("/v1/elections", content="Ash > Birch", headers={"Idempotency-Key": key}).json()
    assert listed("/v1/elections", key) == [job["id"]]
    assert listed("/v1/spanning-trees", key) == listed("/v1/elections", str(uuid4())) == []
    http.delete(job["links"]["self"])
    assert listed("/v1/elections", key) == []


def test_a_key_that_could_be_guessed_is_not_looked_up(http):
    http.post("/v1/elections", content="Ash > Birch", headers={"Idempotency-Key": "board-2026"})
    assert http.get("/v1/elections?idempotency_key=board-2026").status_code == 422
