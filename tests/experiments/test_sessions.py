"""Joining and answering, on each database."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event
from time import sleep
from uuid import uuid4

import pytest
import wugd
from designs import HEAD, STEMS, create, items, rows
from wugd.settings import Settings
from wugd.store import participants, tables
from wugd.store.commits import SharedCommits
from wugd.store.database import Database


def join(name, **fields):
    return wugd.join_experiment(name, consent=True, **fields)


def at_once(work, count):
    """What each call returns or raises."""
    with ThreadPoolExecutor(8) as threads:
        calls = [threads.submit(work, k) for k in range(count)]
    return [call.exception() or call.result() for call in calls]


def test_rival_requests_join_once_and_store_one_response(database, tmp_path):
    name, key = create(tmp_path, HEAD + items()), uuid4().hex
    joined = at_once(lambda _: join(name, idempotency_key=key), 8)
    assert all(own == joined[0] for own in joined)
    token, options = joined[0].participant, joined[0].trials[0].options
    outcomes = at_once(lambda k: wugd.respond(token, 1, options[k % 2], rt=k), 8)
    (row,) = rows(wugd.export_experiment(name))
    won = options.index(row["choice"])
    assert sorted(receipt.repeated for receipt in outcomes[won::2]) == [False, True, True, True]
    assert all("another response" in str(error) for error in outcomes[1 - won :: 2])
    rest = at_once(lambda k: wugd.respond(token, k + 2, joined[0].trials[k + 1].options[0]), 5)
    assert sorted(receipt.remaining for receipt in rest) == [0, 1, 2, 3, 4]
    progress = wugd.show_experiment(name)
    assert (progress.experiment.arrivals, progress.finished, progress.responses) == (1, 1, 6)


def test_shares_stay_even_and_places_are_given_back(database, tmp_path, monkeypatch):
    listed = "".join(items([s]) + f'condition = "{"ab"[k % 2]}"\n' for k, s in enumerate(STEMS))
    name = create(tmp_path, HEAD + "shares = 3\nmax_participants = 9\n" + listed)
    outcomes = at_once(lambda _: join(name), 12)
    joined = [own for own in outcomes if not isinstance(own, wugd.NotFound)]
    shares = [frozenset(trial.input for trial in own.trials) for own in joined]
    assert Counter(shares) == {frozenset(STEMS[k : k + 2]): 3 for k in (0, 2, 4)}
    wugd.delete_participant(joined[4].id)
    assert {trial.input for trial in join(name).trials} == shares[4]
    with pytest.raises(wugd.NotFound, match="all the participants"):
        join(name)
    monkeypatch.setattr(participants, "ABANDONED_AFTER", timedelta(0))
    assert join(name).state == "running"


def test_the_database_keeps_no_token_and_forgets_the_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("WUGD_HOME", str(tmp_path))
    own = join(create(tmp_path, HEAD + 'task = "typed"\n' + items()))
    wugd.respond(own.participant, 1, "my own name")

    def on_disk():
        return b"".join(path.read_bytes() for path in tmp_path.glob("wugd.sqlite*"))

    assert own.participant.encode() not in on_disk() and b"my own name" in on_disk()
    wugd.delete_participant(own.participant)
    assert b"my own name" not in on_disk()


def test_a_write_that_fails_spoils_none_that_share_its_commit(tmp_path):
    database = Database(Settings(home=tmp_path, database_url=None))
    commits, has_begun = SharedCommits(database), Event()

    def write(k):
        def work(connection):
            connection.execute(tables.workers.insert(), {"worker": str(k), "beats": 1})
            has_begun.set()
            while k == 0 and len(commits._waiting) < 3:
                sleep(0.001)
            return k // (k != 2)

        assert k == 0 or has_begun.wait(60)
        return commits.write(work)

    outcomes = at_once(write, 4)
    assert isinstance(outcomes.pop(2), ZeroDivisionError) and outcomes == [0, 1, 3]
    assert write(4) == 4
    with database.reading() as connection:
        assert sorted(connection.scalars(tables.workers.select())) == ["0", "1", "3", "4"]


def test_a_key_gives_back_only_its_own_participant_even_after_closing(tmp_path):
    name, key = create(tmp_path, HEAD + 'recruiter_id = "PID"\n' + items()), uuid4().hex
    own = join(name, idempotency_key=key, recruiter_id="a")
    with pytest.raises(wugd.InvalidInput, match="another participant has joined with it"):
        join(name, idempotency_key=key, recruiter_id="b")
    wugd.update_experiment(name, open=False)
    assert join(name, idempotency_key=key, recruiter_id="a") == own
    with pytest.raises(wugd.NotFound, match="no open experiment"):
        join(name, idempotency_key=uuid4().hex)


def test_a_commit_waits_for_the_disk(database):
    setting, durable = ("SHOW synchronous_commit", "on") if database else ("PRAGMA synchronous", 2)
    with wugd.operations.Context().store.database.writing() as connection:
        assert connection.exec_driver_sql(setting).scalar() == durable


def test_orders_are_random(tmp_path):
    name = create(tmp_path, HEAD + items())
    everyone = [join(name).trials for _ in range(40)]
    assert len({trials[0].input for trials in everyone}) > 2
    # Seven standard deviations each way.
    assert 65 < sum(t.options[0].endswith("nak") for trials in everyone for t in trials) < 175


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ({"choice": "0"}, "one of the options"),
        ({}, "one of the options"),
        ({"trial": 2, "choice": "hádélnak"}, "no trial with that number"),
        ({"choice": "hádélnak", "ratings": {"hádélnak": 8, "hádélnek": 1}}, "from 1 to 7"),
        ({"choice": "hádélnak", "ratings": {"hádélnak": 1}}, "one is needed for each"),
        ({"choice": "hádélnak", "ratings": {"x": 1}}, "not one of the options"),
        ({"choice": "hádél\0nak"}, "control characters"),
        ({"choice": "hádélnak", "rt": -1}, "rt"),
    ],
)
def test_a_bad_response_stores_nothing(tmp_path, response, message):
    name = create(tmp_path, HEAD + "ratings.required = true\n" + items(["hádél"]))
    with pytest.raises(wugd.InvalidInput, match=message):
        wugd.respond(join(name).participant, **{"trial": 1} | response)
    assert wugd.show_experiment(name).responses == 0


def test_nothing_personal_is_taken_unasked(tmp_path):
    name = create(tmp_path, HEAD + items())
    with pytest.raises(wugd.InvalidInput, match="does not collect"):
        join(name, recruiter_id="r1")
    with pytest.raises(wugd.InvalidInput, match="no question named 'email'"):
        join(name, screening={"email": "x"})
    assert wugd.show_experiment(name).experiment.arrivals == 0


def test_an_export_is_fitted_as_its_experiment_is(tmp_path):
    """Its column `probability` holds the model's predictions, which are no frequencies."""
    check = 'checks = [{ input = "Choose B", options = ["A", "B"], answer = "B" }]\n'
    name = create(tmp_path, HEAD + check + items(["hádél"]))
    for suffix, letter in [("nak", "B"), ("nek", "B"), ("nek", "B"), ("nak", "A")]:
        own = join(name)
        for trial in own.trials:
            choice = f"hádél{suffix}" if trial.input == "hádél" else letter
            wugd.respond(own.participant, trial.trial, choice)

    export = wugd.Source(wugd.export_experiment(name))
    fit = wugd.fit(export, grammar="hungarian", sigma=1, predictions=True)
    assert [c.frequency for c in fit.predictions[0].candidates] == [1, 2]
    assert fit.weights == pytest.approx(wugd.fit_responses(name, sigma=1).weights)
    assert "Left out 1 row without passed_checks=TRUE." in fit.notes


def test_a_response_time_is_no_frequency():
    trials = wugd.Source("Subject,Stem,Choice,RT\n1,híd,hídnak,812\n2,híd,,\n3,híd,hídnek,640\n")
    words = wugd.read_words(trials)
    assert (words.outputs, words.frequencies) == (["hídnak", "hídnek"], [1, 1])
    counted = wugd.Source("Subject,Stem,Choice,Count\n1,híd,hídnak,3\n1,híd,hídnek,2\n")
    assert wugd.read_words(counted).frequencies == [3, 2]


def test_a_fit_says_whom_and_what_it_leaves_out(tmp_path):
    design = 'task = "typed"\nchecks = [{ input = "Type cat", answer = "cat" }]\n' + items(["híd"])
    name = create(tmp_path, HEAD + design)
    people = [("hi\u0301dnak", "Cat"), ("hídnek", "dog"), ("hidat", "cat"), ("nek", None)]
    for answer, check in people:
        own = join(name)
        for trial in own.trials:
            if choice := answer if trial.input == "híd" else check:
                wugd.respond(own.participant, trial.trial, choice)

    def fitted(experiment=name, **settings):
        result = wugd.fit_responses(experiment, sigma=1, predictions=True, **settings)
        return [c.frequency for c in result.predictions[0].candidates], " ".join(result.notes)

    counts, notes = fitted()
    assert counts == [1, 1] and "checks, left out: 1." in notes and "1 ('hidat')" in notes
    assert fitted(keep_failed=True)[0] == [1, 2]
    assert fitted(finished_only=True)[0] == [1, 0]

    export = {"files": wugd.Source(wugd.export_experiment(name)), "grammar": "hungarian"}
    for settings in {}, {"keep_failed": True}, {"finished_only": True}:
        assert fitted(None, **export, **settings) == fitted(**settings)
