"""One record for a recruiter's id; screening; and who has met a check."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import StringIO

import pandas as pd
import pytest
import wugd
from designs import HEAD, create, items, rows
from wugd.experiments import sessions
from wugd.settings import Settings
from wugd.store import Store

RECRUITED = HEAD + 'recruiter_id = "PID"\n'
CHECK = 'checks = [{ input = "Choose B", options = ["A", "B"], answer = "B" }]\n'


def join(name, **fields):
    return wugd.join_experiment(name, consent=True, **fields)


def test_an_id_joins_once_even_by_rival_requests_and_when_full_or_closed(database, tmp_path):
    name = create(tmp_path, RECRUITED + "max_participants = 1\n" + items())
    assert wugd.check_admission(name, recruiter_id="A").participant is None
    with ThreadPoolExecutor(8) as threads:
        own, *again = threads.map(lambda _: join(name, recruiter_id="A"), range(8))
    assert again == [own] * 7
    wugd.respond(own.participant, 1, own.trials[0].options[0])
    for state in "full", "closed":
        found = wugd.check_admission(name, recruiter_id="A")
        assert (found.state, found.participant) == (state, own.participant)
        assert join(name, recruiter_id="A").trials[0].answered
        with pytest.raises(wugd.NotFound):
            join(name, recruiter_id="B")
        wugd.update_experiment(name, open=False)
    assert wugd.show_experiment(name).experiment.arrivals == 1


def test_an_id_is_one_experiments_and_a_deleted_token_stays_dead(tmp_path):
    name, other = (create(tmp_path, RECRUITED + items()) for _ in range(2))
    own = join(name, recruiter_id="A")
    assert wugd.check_admission(other, recruiter_id="A").participant is None
    wugd.delete_participant(own.id)
    assert join(name, recruiter_id="A").id != own.id
    with pytest.raises(wugd.NotFound):
        wugd.show_participant(own.participant)


@pytest.mark.parametrize("unfilled", ["{{%PROLIFIC_PID%}}", "%SURVEY_CODE%", "${e://Field/id}"])
def test_a_placeholder_is_not_an_id(tmp_path, unfilled):
    with pytest.raises(wugd.InvalidInput, match="placeholder"):
        join(create(tmp_path, RECRUITED + items()), recruiter_id=unfilled)


@pytest.mark.parametrize(
    ("accept", "answer", "state"),
    [
        *(("Hungarian", it, "running") for it in ["Hungarian.", "hungarian !", "„HUNGARIAN”"]),
        ("New York", "new  york。", "running"),
        ("עברית", "\u200fעברית.", "running"),
        ("Hungarian", "not Hungarian", "screened_out"),
        ("18", "1.8", "screened_out"),
        ("1", "-1", "screened_out"),
        ("?", "!", "screened_out"),
    ],
)
def test_a_typed_screening_answer_may_have_punctuation_around_it(tmp_path, accept, answer, state):
    question = f'screening = [{{ name = "q", question = "?", accept = "{accept}" }}]\n'
    assert join(create(tmp_path, HEAD + question + items()), screening={"q": answer}).state == state


def with_checks(folder, text=HEAD):
    """One participant passes the check, one fails it, and one stops before it."""
    name = create(folder, text + CHECK + items(["híd"]))
    for letter in "B", "A", None:
        own = join(name)
        for trial in own.trials:
            if choice := "hídnak" if trial.input == "híd" else letter:
                wugd.respond(own.participant, trial.trial, choice)
    return name


def passed(name):
    return [
        row["passed_checks"] for row in rows(wugd.export_experiment(name, table="participants"))
    ]


def test_someone_who_met_no_check_has_a_blank_and_is_still_fitted(tmp_path):
    name = with_checks(tmp_path)
    assert passed(name) == ["TRUE", "FALSE", ""]
    text = wugd.export_experiment(name)
    frame = pd.read_csv(StringIO(text))
    as_r_writes = frame.to_csv(index=False, na_rep="NA")
    unordered = frame[["input", "choice", "kind", "passed_checks"]]
    for data in wugd.Source(text), wugd.Source(as_r_writes), frame, unordered:
        assert wugd.read_choices(data).outputs == ["hídnak"] * 2
    assert len(wugd.read_choices(frame.assign(passed_checks=float("nan"))).outputs) == 3
    assert len(wugd.read_choices(frame, where={"passed_checks": "TRUE", "kind": "item"}).items) == 1


def test_a_released_store_keeps_its_tokens_and_learns_who_met_a_check(tmp_path, monkeypatch):
    monkeypatch.setenv("WUGD_HOME", str(tmp_path))
    name = with_checks(tmp_path, RECRUITED)
    # That release gave random tokens, and let an id join twice.
    old = [join(name) for _ in range(2)]
    with closing(sqlite3.connect(tmp_path / "wugd.sqlite")) as released:
        released.executescript("""
            UPDATE participants SET recruiter_id = 'A' WHERE arrival > 3;
            DROP INDEX ix_participants_recruiter;
            ALTER TABLE participants DROP COLUMN checks;
            ALTER TABLE jobs DROP COLUMN description;
            ALTER TABLE jobs DROP COLUMN shortfall;
            UPDATE alembic_version SET version_num = '0005';
        """)
    store = Store(Settings())
    assert passed(name) == ["TRUE", "FALSE", "", "", ""]
    *_, token = sessions.admission(store, name, "A")
    assert wugd.show_participant(token).id == old[1].id
    assert [wugd.show_participant(own.participant).id for own in old] == [own.id for own in old]
