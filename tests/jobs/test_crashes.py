"""No accepted job is lost, whoever dies, and no model is saved twice."""

import random
from time import sleep

import psutil
import pytest
import wugd
from running import Server, needs_sigterm
from samples import PLURALS, data
from workers import drawn_directly, note, steps, submit_draws, until
from wugd.models import Model
from wugd.operations import Context

VARIABLE = data({"x": [("a", 9, 0, 1), ("b", 1, 1, 0)]})


def result_of(job):
    until(lambda: wugd.show_job(job).finished)
    shown = wugd.show_job(job)
    assert shown.state == "succeeded", shown.error
    return shown.result


def test_another_worker_runs_only_the_unfinished_chunks(database, workers, log):
    job = submit_draws(log, stall_at="3")
    first = workers.start()
    until(lambda: "3" in steps(log))
    assert (wugd.show_job(job).done, wugd.show_job(job).total) == (3, 6)
    first.kill()
    workers.start()
    assert result_of(job)["numbers"] == drawn_directly()
    assert sorted(steps(log)) == ["0", "1", "2", "3", "3", "4", "5", "saved"]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_simulation_has_the_same_result_after_a_kill(database, workers):
    languages = {f"L{n}": data({"x": [("a", n, 0, 1), ("b", 1, 1, 0)]}) for n in range(12)}
    settings = {"languages": languages, "trials": 20_000, "runs": 10, "seed": 3}
    job = wugd.submit_job("learnability", **settings).job
    first = workers.start()
    until(lambda: wugd.show_job(job).done)
    first.kill()
    workers.start()
    assert wugd.job_result(job, timeout=180) == wugd.learnability(**settings)


@needs_sigterm
def test_a_worker_that_is_stopped_hands_over_without_the_timeout(database, workers, log):
    job = submit_draws(log, stall_at="saved", save="once")
    first = workers.start(WUGD_WORKER_TIMEOUT="3600")
    until(lambda: "saved" in steps(log))
    assert wugd.cancel_job(job).state == "running", "its model is saved, so it is too late"
    first.terminate()
    first.join()
    assert first.exitcode == 0
    workers.start(WUGD_WORKER_TIMEOUT="3600")
    assert result_of(job)["saved"] == "once@1"
    assert steps(log).count("saved") == 2
    assert wugd.show_model("once").versions == [1]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_job_that_kills_every_worker_fails(database, workers, log):
    job = submit_draws(log, chunks=1, die_at="0")
    for _ in range(2):
        worker = workers.start(max_deaths=2)
        until(lambda worker=worker: worker.exitcode)
    workers.start(max_deaths=2)
    with pytest.raises(wugd.WugdError, match="2 workers in turn died"):
        wugd.job_result(job, timeout=180)


def test_twenty_kills_at_random_moments(database, workers, log):
    chance, simulations, fits = random.Random(6), {}, {}
    for kill in range(20):
        simulations[kill] = submit_draws(log, chunks=2, seed=kill, pause=0.01, save=f"drawn{kill}")
        fits[kill] = wugd.submit_job("fit", data=VARIABLE, sigma=1 + kill, save=f"fit{kill}").job
        taken = len(steps(log))
        worker = workers.start()
        until(lambda taken=taken: len(steps(log)) > taken)
        sleep(chance.uniform(0, 0.1))
        worker.kill()
        worker.join()
    workers.start()
    workers.start()
    for kill in range(20):
        numbers = drawn_directly(chunks=2, seed=kill)
        found = result_of(simulations[kill])
        assert (found["numbers"], found["saved"]) == (numbers, f"drawn{kill}@1")
        assert result_of(fits[kill])["weights"] == wugd.fit(VARIABLE, sigma=1 + kill).weights
    assert [saved.version for saved in Context().store.models.summaries()] == [1] * 40


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_restart_of_the_whole_service_finishes_its_job(database, tmp_path):
    settings = {"framework": "noisy-hg", "trials": 30_000_000, "seed": 4}
    with Server(tmp_path, WUGD_WORKER_TIMEOUT="1") as server:
        service = psutil.Process(server.process.pid)
        assert service.children() == [], "no worker until there is work"
        job = wugd.submit_job("learn", data=VARIABLE, save="learned", **settings).job
        until(lambda: wugd.show_job(job).state != "queued")
        [worker] = service.children()
        worker.kill()
        service.kill()
    assert wugd.show_job(job).state == "running"

    with Server(tmp_path, WUGD_WORKER_TIMEOUT="1") as server:
        expected = wugd.learn(VARIABLE, **settings).weights
        assert result_of(job)["weights"] == expected
        assert wugd.show_model("learned").versions == [1]

        endless = wugd.submit_job("learn", data=VARIABLE, **settings | {"trials": 10**10}).job
        until(lambda: wugd.show_job(endless).state == "running")
        [worker] = psutil.Process(server.process.pid).children()
        server.process.kill()
        until(lambda: is_gone(worker))


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_restart_of_postgresql(database, postgres, workers, log, tmp_path):
    wugd.save_model("private", Model.parse(PLURALS, "plurals"))
    job = submit_draws(log, stall_at="2")
    workers.start()
    with Server(tmp_path, WUGD_RUN_WORKER="0") as server:
        server.http.headers.update(server.authorization)

        def predict():
            return server.http.post("/v1/models/private/predict", json={"inputs": ["dog"]})

        before = predict().json()
        until(lambda: "2" in steps(log))
        postgres.stop()
        try:
            note(log, "go")
            # Past the second for which the key is trusted without asking the database.
            sleep(1.1)
            assert predict().json() == before
            submission = {"operation": "fit", "request": {"data": VARIABLE}}
            for reply in (
                server.http.get(f"/v1/jobs/{job}"),
                server.http.post("/v1/jobs", json=submission),
                server.http.get("/readyz"),
            ):
                assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")
                assert reply.json()["error"] == {
                    "code": "unavailable",
                    "message": "the database is out of reach; try again shortly",
                }
        finally:
            postgres.start()
        assert server.http.get("/readyz").status_code == 200
        assert result_of(job)["numbers"] == drawn_directly()
        assert result_of(server.http.post("/v1/jobs", json=submission).json()["job"])["converged"]
    assert steps(log).count("2") == 1, "a chunk that was done meanwhile is kept"
