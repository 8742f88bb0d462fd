"""Two servers share a database and 200 participants. One of them is killed."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from uuid import uuid4

import wugd
from designs import HEAD, STEMS, create, items, rows
from running import Server

PARTICIPANTS = 200
TRIALS = 4


def post(servers, path, fields):
    """As a page does behind a load balancer: again and again, until one of them answers."""
    for attempt in range(200):
        address = servers[attempt % len(servers)].url.removeprefix("http://")
        try:
            with closing(HTTPConnection(address, timeout=120)) as connection:
                connection.request("POST", path, json.dumps(fields))
                reply = connection.getresponse()
                answer = json.load(reply)
            if reply.status not in (429, 503):
                assert reply.status == 200, answer
                return answer
        except (OSError, HTTPException):
            continue
        time.sleep(0.1)
    raise AssertionError("no server answered")


def test_every_acknowledged_response_is_there_exactly_once(database, tmp_path):
    name = create(tmp_path, HEAD + "shares = 2\n" + items([*STEMS, "híd", "víz"]))
    acknowledged, together, halfway = [], threading.Barrier(PARTICIPANTS), threading.Event()

    def take_part(number):
        own_order = servers if number % 4 else servers[::-1]
        joining = {"consent": True, "idempotency_key": uuid4().hex}
        together.wait(120)
        own = post(own_order, f"/v1/experiments/{name}/participants", joining)
        for trial in own["trials"]:
            response = {"trial": trial["trial"], "choice": trial["options"][number % 2]}
            post(own_order, f"/v1/participants/{own['participant']}/responses", response)
            acknowledged.append((own["id"], str(trial["trial"]), response["choice"]))
            if len(acknowledged) >= PARTICIPANTS * TRIALS // 3:
                halfway.set()

    # With the default rate limit: they all come from one address, like a classroom.
    with Server(tmp_path) as doomed, Server(tmp_path) as survivor:
        servers = [doomed, survivor]
        with ThreadPoolExecutor(PARTICIPANTS) as threads:
            everyone = threads.map(take_part, range(PARTICIPANTS))
            assert halfway.wait(300)
            doomed.process.kill()
            assert len(acknowledged) < PARTICIPANTS * TRIALS
            list(everyone)
        survivor.process.kill()

    stored = [
        (r["participant"], r["trial"], r["choice"]) for r in rows(wugd.export_experiment(name))
    ]
    assert sorted(stored) == sorted(acknowledged) and len(stored) == PARTICIPANTS * TRIALS
    progress = wugd.show_experiment(name)
    assert (progress.finished_by_share, progress.running) == ([100, 100], 0)
