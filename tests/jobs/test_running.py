"""Fan-out, failure, cancellation and expiry, on each database."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
import wugd
from samples import PLURALS, data
from workers import DrawsRequest, drawn_directly, draws, note, steps, submit_draws, until
from wugd.jobs.heartbeat import HeartbeatMonitor
from wugd.models import Model
from wugd.operations import Context

VARIABLE = data({"x": [("a", 9, 0, 1), ("b", 1, 1, 0)]})


def test_run_directly_chunks_report_progress_and_can_be_cancelled(log):
    heard = []

    def hear(*progress):
        heard.append(progress)
        if len(heard) == 3:
            control.cancel()

    control = wugd.Control(progress=hear)
    with pytest.raises(wugd.Cancelled):
        draws.run(DrawsRequest(log=str(log)), Context(control))
    assert heard == [("chunks", done, 6) for done in range(3)]
    assert steps(log) == ["0", "1", "2"]


def test_workers_share_a_jobs_chunks(database, workers, log):
    job = submit_draws(log, stall_at="2")
    for _ in range(2):
        workers.start(WUGD_WORKER_TIMEOUT="3600")
    until(lambda: wugd.show_job(job).done == 5)
    note(log, "go")
    until(lambda: wugd.show_job(job).finished)
    assert wugd.show_job(job).result["numbers"] == drawn_directly()
    assert sorted(steps(log)) == ["0", "1", "2", "3", "4", "5", "go", "saved"]


def test_a_worker_goes_on_after_failures_and_cancellations(database, workers, log, tmp_path):
    broken = submit_draws(tmp_path / "broken.log", break_at="1")
    refused = wugd.submit_job("fit", data={"text": "nonsense", "name": "odd.txt"}).job
    never = submit_draws(log)
    assert wugd.cancel_job(never).state == "cancelled"
    workers.start()
    with pytest.raises(wugd.WugdError, match="ZeroDivisionError: as asked"):
        wugd.job_result(broken, timeout=180)
    with pytest.raises(wugd.InvalidInput, match=r"odd\.txt"):
        wugd.job_result(refused, timeout=180)

    endless = wugd.submit_job("learn", data=VARIABLE, framework="hg", trials=10**10, save="no").job
    until(lambda: wugd.show_job(endless).done)
    with pytest.raises(TimeoutError, match="still running"):
        wugd.job_result(endless, timeout=0)
    wugd.cancel_job(endless)
    with pytest.raises(wugd.Cancelled):
        wugd.job_result(endless)

    last = wugd.submit_job("fit", data=VARIABLE).job
    assert wugd.job_result(last, timeout=180) == wugd.fit(VARIABLE)
    assert wugd.cancel_job(last).state == "succeeded"
    assert steps(log) == []
    assert steps(tmp_path / "broken.log") == ["0", "1"]
    assert Context().store.models.summaries() == []


def test_old_jobs_expire_and_leave_nothing(database, workers, log):
    def rows(table):
        table = f"dbos.{table}" if database and table.startswith("workflow") else table
        with Context().store.database.reading() as connection:
            return connection.execute(sa.text(f"SELECT * FROM {table}")).all()

    job = submit_draws(log)
    workers.start()
    until(lambda: wugd.show_job(job).finished)
    until(lambda: {row.status for row in rows("workflow_status")} == {"SUCCESS"})
    assert {row.serialization for row in rows("workflow_status")} == {"json"}, "no pickles"
    workers.start(WUGD_KEEP_JOBS_DAYS="1e-9")
    until(lambda: not wugd.list_jobs())
    with pytest.raises(wugd.NotFound, match="expired"):
        wugd.show_job(job)
    assert rows("job_texts") == rows("workflow_status") == []


def test_rival_submissions_with_one_key_make_one_job(database):
    def submit(_):
        return wugd.submit_job("fit", data=VARIABLE, idempotency_key="k\0é").job

    wugd.list_jobs()
    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(submit, range(12)))) == len(wugd.list_jobs()) == 1


def test_a_saved_name_means_the_version_at_submission(database, workers):
    words = {"words": [{"input": "dog", "output": "dogz"}]}
    wugd.save_model("G", Model.parse(PLURALS, "plurals"))
    fields = {"data": words, "grammar": "G", "sigma": 1, "idempotency_key": "k"}
    job = wugd.submit_job("fit", **fields).job
    wugd.save_model("G", Model.parse(PLURALS.replace("Agree", "Match"), "plurals"))
    assert wugd.submit_job("fit", **fields).job == job
    workers.start()
    assert list(wugd.job_result(job, timeout=180).weights) == ["AgreeVoiced", "AgreeVoiceless"]


def test_only_silence_that_was_watched_counts_as_death(database):
    beats, now = Context().store.workers, 0
    monitor = HeartbeatMonitor(beats, "me", timeout=10, clock=lambda: now)
    for name in ("me", "quiet", "lively"):
        beats.beat(name)
    for now in (0, 4, 8, 100, 104, 108):
        beats.beat("lively")
        assert monitor.living() == {"me", "quiet", "lively"}, now
    now = 112
    assert monitor.living() == {"me", "lively"}


def test_only_a_worker_imports_dbos():
    program = (
        "import sys, wugd.cli, wugd.server; wugd.list_jobs(); assert 'dbos' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
