"""Jobs through every door, run by the worker that `wugd serve` starts."""

import json
import secrets

import grpc
import pytest
from doors import OPERATIONS, Refused
from running import command_in_process
from samples import data
from workers import until
from wugd.v1.jobs_pb2 import JobRequest, JobStatus, SubmitJobRequest

DATA = data({"x": [("a", 1, 0, 1), ("b", 0, 1, 0)]})
REQUESTS = {
    "fit": {"data": DATA, "sigma": 2, "predictions": True},
    "rank": {"data": DATA, "algorithm": "rcd"},
    "learn": {"data": DATA, "framework": "stochastic-ot", "trials": 100, "seed": 2**60 + 1},
    "typology": {"data": DATA},
    "learnability": {"languages": [{"data": DATA | {"name": "a.txt"}}], "trials": 10, "runs": 3},
    "iterate": {"languages": [{"data": DATA | {"name": "a.txt"}}], "trials": 10, "runs": 3},
}
ENDLESS = {"data": DATA, "framework": "hg", "trials": 10**10}


def ended(door, job):
    until(lambda: "finished" in door.call("show_job", job=job))
    return door.call("show_job", job=job)


@pytest.mark.parametrize("name", REQUESTS)
def test_a_job_gives_what_its_operation_gives(door, name):
    job = door.call("submit_job", operation=name, request=REQUESTS[name])["job"]
    shown = ended(door, job)
    assert (shown["state"], shown["operation"]) == ("succeeded", name)
    result = OPERATIONS[name].result.model_validate(shown["result"])
    assert result.model_dump(exclude_none=True) == door.call(name, **REQUESTS[name])
    assert [j["job"] for j in door.call("list_jobs", state="succeeded", limit=1)["jobs"]] == [job]


def test_a_result_with_values_of_several_types_goes_over_grpc(doors):
    door = doors["grpc"]
    job = door.call("submit_job", operation="study", request={"name": "listed-forms"})["job"]
    assert ended(door, job)["result"] == door.call("study", name="listed-forms")


def test_a_failure_keeps_its_cause(door):
    request = {"data": DATA, "sigma": {"C3": 1}}
    shown = ended(door, door.call("submit_job", operation="fit", request=request)["job"])
    assert (shown["state"], shown["error"]["code"]) == ("failed", "invalid_input")
    assert "no constraint is named 'C3'" in shown["error"]["message"]


def test_a_key_stands_for_one_request(door):
    def submit(name):
        return door.call("submit_job", operation="study", request={"name": name}, **key)["job"]

    key = {"idempotency_key": secrets.token_hex()}
    assert submit("a") == submit("a")
    with pytest.raises(Refused, match="this key and another request"):
        submit("b")


def test_cancelling(door):
    job = door.call("submit_job", operation="learn", request=ENDLESS)["job"]
    assert door.call("cancel_job", job=job)["state"] == "cancelled"
    assert "result" not in door.call("show_job", job=job)


def test_a_job_names_its_data_and_says_what_it_did_not_find(door):
    varying = data({"x": [("a", 1, 0, 1), ("b", 1, 1, 0)]}) | {"name": "varying.txt"}
    request = {"data": varying, "algorithm": "bcd"}
    job = door.call("submit_job", operation="rank", request=request)["job"]
    assert ended(door, job)["shortfall"] == "no ranking found"
    (listed,) = (it for it in door.call("list_jobs")["jobs"] if it["job"] == job)
    assert (listed["data"], listed["settings"]) == ("varying.txt", {"algorithm": "bcd"})


def test_quick_work_on_data_can_be_a_job(doors):
    door = doors["rest"]
    job = door.call("submit_job", operation="bounding", request={"data": DATA})["job"]
    result = OPERATIONS["bounding"].result.model_validate(ended(door, job)["result"])
    assert result.model_dump(exclude_none=True) == door.call("bounding", data=DATA)


def test_only_a_job_that_has_ended_is_deleted(door):
    job = door.call("submit_job", operation="learn", request=ENDLESS)["job"]
    with pytest.raises(Refused, match="cancel it first"):
        door.call("delete_job", job=job)
    door.call("cancel_job", job=job)
    assert door.call("delete_job", job=job) == {"job": job}
    assert job not in [it["job"] for it in door.call("list_jobs")["jobs"]]
    for operation in ("show_job", "delete_job"):
        with pytest.raises(Refused, match="there is no job"):
            door.call(operation, job=job)


def test_what_is_refused_at_once(door):
    with pytest.raises(Refused, match="temperature"):
        door.call("submit_job", operation="fit", request={"data": DATA, "temperature": -1})
    with pytest.raises(Refused, match="named 'nowhere'"):
        door.call("submit_job", operation="fit", request={"data": DATA, "grammar": "nowhere"})
    for operation in ("show_job", "cancel_job"):
        with pytest.raises(Refused, match="no job 'unknown'"):
            door.call(operation, job="unknown")


def test_only_a_long_operation_with_its_own_request_is_a_job(doors, server):
    with pytest.raises(Refused, match="'delete_model' cannot be a job"):
        doors["rest"].call("submit_job", operation="delete_model", request={"model": "L"})
    mismatched = SubmitJobRequest(operation="fit")
    mismatched.request.Pack(JobRequest(job="x"))
    rpc = server.channel.unary_unary("/wugd.v1.JobService/SubmitJob")
    with pytest.raises(grpc.RpcError, match=r"fit takes a wugd\.v1\.FitRequest"):
        rpc(mismatched.SerializeToString(), metadata=list(server.authorization.items()))


def events(server, job, **headers):
    with server.http.stream("GET", f"/v1/jobs/{job}/events", headers=headers) as reply:
        if reply.status_code != 200:
            raise Refused(json.loads(reply.read())["error"]["code"])
        assert reply.headers["content-type"].startswith("text/event-stream")
        for line in filter(None, reply.iter_lines()):
            yield JobStatus(**json.loads(line.removeprefix("data: ")))


def stream(server, job, **headers):
    rpc = server.channel.unary_stream(
        "/wugd.v1.JobService/WatchJob", JobRequest.SerializeToString, JobStatus.FromString
    )
    try:
        yield from rpc(JobRequest(job=job), metadata=list(headers.items()), timeout=180)
    except grpc.RpcError as error:
        raise Refused(dict(error.trailing_metadata())["wugd-code"]) from None


@pytest.mark.parametrize("watch", [events, stream])
def test_progress_is_streamed_until_the_job_ends(doors, server, watch):
    job = doors["rest"].call("submit_job", operation="learn", request=ENDLESS)["job"]
    statuses = watch(server, job, **server.authorization)
    try:
        first = next(status for status in statuses if status.done)
        later = next(status for status in statuses if status.done > first.done)
    finally:
        doors["rest"].call("cancel_job", job=job)
    assert (later.state, later.total) == ("running", 10**10)
    assert list(statuses)[-1].state == "cancelled"
    with pytest.raises(Refused, match="unauthenticated"):
        next(watch(server, job))
    with pytest.raises(Refused, match="not_found"):
        next(watch(server, "unknown", **server.authorization))


def test_the_commands_as_a_person_uses_them(doors, tmp_path):
    file = doors["command"].upload(DATA)
    job = command_in_process("rank", file, "--background").stdout.strip()
    file.unlink()
    watched = command_in_process("jobs", "watch", job)
    assert watched.returncode == 0
    assert "gives every observed winner" in watched.stdout
    assert job in command_in_process("jobs", "list").stdout

    failing = command_in_process("study", "unknown", "--background").stdout.strip()
    watched = command_in_process("jobs", "watch", failing)
    assert (watched.returncode, "no study is named" in watched.stdout) == (1, True)

    file = doors["command"].upload(DATA)
    refused = command_in_process("fit", file, "--background", "-o", tmp_path / "fit.csv")
    assert (refused.returncode, "a job writes no file" in refused.stderr) == (2, True)
