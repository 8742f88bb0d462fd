"""Experiments whose items are generated or chosen as they run."""

import json
import math
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
import wugd
from designs import HEAD, create, items, new_name, rows
from scipy.stats import norm
from wugd.experiments import experiment

CELLS = {"none": 2, "cluster": 2, "sibilant": 2, "coronal sonorant": 2, "bilabial": 2} | {
    f"{ending} and cluster": 1 for ending in ("sibilant", "coronal sonorant", "bilabial")
}
WORDS = '[words]\nbundled = "hungarian"\n'


def join(name):
    return wugd.join_experiment(name, consent=True)


def test_hungarian_gives_each_participant_13_stems_in_the_published_cells():
    name = wugd.create_experiment("hungarian", name=new_name()).name
    first, second = join(name), join(name)
    for trial in first.trials:
        assert sorted(trial.options) == [trial.input + "nak", trial.input + "nek"]
        wugd.respond(first.participant, trial.trial, trial.options[0])
    assert Counter(row["condition"] for row in rows(wugd.export_experiment(name))) == CELLS
    assert {trial.input for trial in first.trials} != {trial.input for trial in second.trials}


def test_fresh_words_without_a_lexicon_are_pointed_out():
    (warning,) = wugd.create_experiment("hungarian", name=new_name()).warnings
    assert "may be real" in warning
    real = wugd.Source("tett\nkrém\n")
    assert not wugd.create_experiment("hungarian", name=new_name(), lexicon=real).warnings


def test_a_lexicon_keeps_real_words_out_of_a_shared_list(tmp_path):
    def shares(**options):
        name = create(tmp_path, f"{HEAD}shares = 2\n{WORDS}fresh = false\nbatches = 2", **options)
        return [{trial.input for trial in join(name).trials} for _ in range(3)]

    first, second, third = shares()
    assert len(first | second) == 26 and third == first == shares()[0]
    (tmp_path / "real.txt").write_text("\n".join(first), encoding="utf-8")
    assert not first & set().union(*shares(lexicon=tmp_path / "real.txt"))


def test_a_cell_that_cannot_be_filled_is_refused_at_creation(tmp_path):
    cell = 'cells = [{ name = "never", must = "p #", must_not = "C #" }]'
    with pytest.raises(wugd.InvalidInput, match=r"words: .*never"):
        create(tmp_path, HEAD + WORDS + cell)


def test_131_participants_give_back_the_weights_that_they_answer_by(server, tmp_path):
    """The words are seeded, and so are the answers to them, so the result is always the same."""
    name = create(tmp_path, f"{HEAD}shares = 131\n{WORDS}fresh = false\nbatches = 131")
    truth = {"Back": 3.58, "LowLocal": 1.05, "NonhighLocal": 0.95, "FrontLocal": 2.22}
    truth |= {"DoubleFront": 1.94, "Bilabial": 1.04, "CoronalSonorant": 0.43, "Sibilant": 0.37}
    truth |= {"Cluster": 0.69, "LongI": 0.80}
    grammar = wugd.load_grammar("hungarian")
    weights = [truth.get(constraint, 0) for constraint in grammar.constraints]
    # For 1,800 requests, httpx would cost as much as the server does.
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=120)

    def post(path, headers=(), **fields):
        connection.request("POST", f"/v1/{path}", json.dumps(fields).encode(), dict(headers))
        reply = connection.getresponse()
        assert reply.status == 200, reply.read()
        return json.load(reply)

    for _ in range(131):
        own = post(f"experiments/{name}/participants", consent=True)
        for trial in own["trials"]:
            nak, nek = grammar.tableaux([trial["input"]]).violations @ weights
            is_back = random.Random(trial["input"]).random() < 1 / (1 + math.exp(nak - nek))
            choice = trial["input"] + ("nak" if is_back else "nek")
            post(
                f"participants/{own['participant']}/responses", trial=trial["trial"], choice=choice
            )
    fitted = post("responses/fit", server.authorization, experiment=name)
    connection.close()
    assert "Responses fitted: 1,703." in fitted["notes"]
    assert fitted["intervals"].keys() == truth.keys()
    # Ten intervals, which hold together with probability 0.95.
    widest = norm.ppf(1 - 0.025 / len(truth))
    for constraint, weight in truth.items():
        error = fitted["standard_errors"][constraint]
        assert abs(fitted["weights"][constraint] - weight) < widest * error


def test_an_adaptive_participant_gets_each_trial_with_a_receipt(door):
    name = new_name()
    filler = 'fillers = [{ input = "x", options = ["a", "b"] }]\nadaptive.trials = 3\n'
    door.call("create_experiment", text=HEAD + filler + items(), name=name)
    own = door.call("join_experiment", experiment=name, consent=True)
    shown, token = own["trials"], own["participant"]
    assert (len(shown), own["total"]) == (1, 4)
    for number in range(1, 5):
        answer = {"participant": token, "trial": number, "choice": shown[-1]["options"][0]}
        receipt = door.call("respond", **answer)
        assert door.call("respond", **answer) == receipt | {"repeated": True}
        shown += [receipt["next"]] if number < 4 else []
    assert "next" not in receipt and "ending" in receipt
    assert len({trial["input"] for trial in shown}) == 4
    back = door.call("show_participant", participant=token)["trials"]
    assert back == [trial | {"answered": True} for trial in shown]


def test_rival_requests_agree_on_the_next_trial(database, tmp_path):
    own = join(create(tmp_path, f"{HEAD}adaptive.trials = 3\n{WORDS}batches = 5"))
    with pytest.raises(wugd.InvalidInput, match="no trial with that number"):
        wugd.respond(own.participant, 2, "x")
    choice = own.trials[0].options[0]
    with ThreadPoolExecutor(6) as threads:
        receipts = list(threads.map(lambda _: wugd.respond(own.participant, 1, choice), range(6)))
    assert all(receipt.next == receipts[0].next for receipt in receipts)
    assert wugd.show_participant(own.participant).trials[1] == receipts[0].next


def test_the_choice_follows_the_answers_that_other_processes_took(tmp_path):
    grammar = wugd.load_grammar("hungarian").text
    (tmp_path / "rival.toml").write_text(grammar.replace("2.37", "0.1"), encoding="utf-8")
    pool = items(["hádél", "híd", "kolén"])
    rivals = 'adaptive = { trials = 1, rivals = ["rival.toml"] }\n'
    # The two differ only in LongI.
    assert join(create(tmp_path, HEAD + rivals + pool)).trials[0].input == "híd"

    name, asked = create(tmp_path, HEAD + "adaptive.trials = 1\n" + pool), set()
    for _ in range(12):
        experiment.load.cache_clear()
        own = join(name)
        asked.add(own.trials[0].input)
        wugd.respond(own.participant, 1, own.trials[0].input + "nak")
    assert len(asked) > 1
