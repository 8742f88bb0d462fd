import base64
import math

import pytest
from designs import HEAD, STEMS, items, new_name, rows, silence
from doors import Refused

RICH = (
    HEAD
    + """
recruiter_id = "PID"
frames = ["A {input}; to the ___."]
ratings = { scale = 5 }
screening = [{ name = "native", question = "Native?", options = ["yes", "no"], accept = ["yes"] }]
completion = { code = "C0DE", redirect = "https://lab.example/done?id={recruiter_id}" }
screened_out = { message = "Sorry." }
items = [{ input = "hádél", audio = "a.wav", condition = "BN" }, { input = "híd", task = "typed" }]
fillers = [{ input = "42", options = ["x", "y"] }]
checks = [{ input = "Press B", options = ["A", "B"], answer = "B" }]
"""
)


def test_a_whole_experiment(door):
    name, files = new_name(), [{"name": "a.wav", "content": silence()}]
    made = door.call("create_experiment", text=RICH, name=name, files=files)
    assert (made["name"], made["model"], made["open"]) == (name, "hungarian", True)
    assert made in door.call("list_experiments")["experiments"]
    welcome = door.call("show_welcome", experiment=name)
    assert welcome["screening"] == [
        {"name": "native", "question": "Native?", "options": ["yes", "no"]}
    ]

    joining = {"experiment": name, "consent": True, "recruiter_id": "a&b"}
    out = door.call(
        "join_experiment", **joining | {"recruiter_id": "c"}, screening={"native": "no"}
    )
    assert (out["state"], out["trials"], out["ending"]) == (
        "screened_out",
        [],
        {"message": "Sorry."},
    )
    own = door.call("join_experiment", **joining, screening={"native": "yes"})
    found = door.call("check_admission", experiment=name, recruiter_id="a&b")
    assert (found["state"], found["participant"]) == ("open", own["participant"])
    token, trials = own["participant"], {trial["input"]: trial for trial in own["trials"]}
    assert "ending" not in own
    assert trials["hádél"]["frame"] == "A hádél; to the ___."
    recording = door.call("get_recording", experiment=name, audio=trials["hádél"]["audio"])
    assert recording["media_type"] == "audio/wav"
    assert silence() in (recording["content"], base64.b64decode(recording["content"] + b"=="))

    answers = {
        "hádél": {"choice": "hádélnek", "ratings": {"hádélnak": 2, "hádélnek": 5}, "rt": 812.5},
        "híd": {"choice": "Hídnak"},
        "42": {"choice": "x"},
        "Press B": {"choice": "B"},
    }
    for word, answer in answers.items():
        receipt = door.call("respond", participant=token, trial=trials[word]["trial"], **answer)
    assert (receipt["remaining"], receipt["repeated"]) == (0, False)
    assert receipt["ending"]["redirect"] == "https://lab.example/done?id=a%26b"
    back = door.call("show_participant", participant=token)
    assert (back["state"], back["ending"]["code"]) == ("finished", "C0DE")
    assert back["trials"] == [trial | {"answered": True} for trial in own["trials"]]

    text = door.call("export_experiment", experiment=name)["text"]
    assert text.startswith("participant,trial,input,choice,") and token not in text
    exported = {row["input"]: row for row in rows(text)}
    row, shown = exported["hádél"], trials["hádél"]["options"]
    position = shown.index("hádélnek") + 1
    assert [row["option_1"], row["option_2"], row["position"]] == [*shown, str(position)]
    assert (row["participant"], row["rt"], row[f"rating_{position}"]) == (own["id"], "812.5", "5")
    # Back against NonhighLocal, FrontLocal and CoronalSonorant.
    assert float(row["probability"]) == pytest.approx(1 / (1 + math.exp(5.35 - 1.48 - 1.64 - 1.08)))
    assert float(exported["híd"]["probability"]) == pytest.approx(1 / (1 + math.exp(1.64 - 2.37)))
    assert (exported["Press B"]["correct"], exported["42"]["kind"]) == ("TRUE", "filler")
    people = rows(door.call("export_experiment", experiment=name, table="participants")["text"])
    assert [(p["state"], p["screening_native"], p["recruiter_id"]) for p in people] == [
        ("screened_out", "no", "c"),
        ("finished", "yes", "a&b"),
    ]

    progress = door.call("show_experiment", experiment=name, limit=1)
    assert [progress[k] for k in ("finished", "screened_out", "responses", "trials")] == [
        1,
        1,
        4,
        4,
    ]
    assert [p["id"] for p in progress["participants"]] == [own["id"]]
    fitted = door.call("fit_responses", experiment=name, sigma=1, save=name)
    assert fitted["saved"] == f"{name}@1" and "Responses fitted: 2." in fitted["notes"]
    assert fitted["weights"]["LongI"] > 0 == fitted["weights"]["Back"]
    door.call("delete_model", model=name)

    assert door.call("delete_participant", participant=own["id"])["responses"] == 4
    assert rows(door.call("export_experiment", experiment=name)["text"]) == []
    with pytest.raises(Refused, match="no such participant"):
        door.call("show_participant", participant=token)
    with pytest.raises(Refused, match="has participants"):
        door.call("delete_experiment", experiment=name)
    assert door.call("delete_experiment", experiment=name, with_participants=True) == {
        "name": name,
        "participants": 1,
    }


def test_closing_lets_those_who_began_finish(door):
    name, origin = new_name(), "https://lab.example"
    door.call("create_experiment", text=HEAD + items(), name=name, origins=["http://a.example:80/"])
    with pytest.raises(Refused, match="consent"):
        door.call("join_experiment", experiment=name)
    own = door.call("join_experiment", experiment=name, consent=True)
    assert sorted(trial["input"] for trial in own["trials"]) == sorted(STEMS)
    changes = {"open": False, "allow": [origin], "disallow": ["http://a.example"]}
    changed = door.call("update_experiment", experiment=name, **changes)
    assert (changed["open"], changed["origins"]) == (False, [origin])
    with pytest.raises(Refused, match="no open experiment"):
        door.call("join_experiment", experiment=name, consent=True)
    choice = own["trials"][0]["options"][0]
    assert door.call("respond", participant=own["participant"], trial=1, choice=choice)["remaining"]


def test_jspsych_exports(door):
    trials = [("[nak, nek]", 0), ("[nek, nak]", 1), ("[nek, nak]", 0), ("[nek, nak]", "null")]
    text = "stem\toptions\tresponse\n" + "".join(f"híd\t{o}\t{r}\n" for o, r in trials)
    files = [{"name": "p1.tsv", "text": text}]
    found = door.call("import_responses", files=files)
    assert (found["answered"], found["unanswered"]) == (3, 1)
    assert [c["frequency"] for c in found["tableaux"][0]["candidates"]] == [2, 1]
    assert [(r["participant"], r["choice"]) for r in rows(found["text"])] == [
        ("p1", choice) for choice in ("nak", "nak", "nek", "")
    ]
    some = door.call("import_responses", files=files, where={"Response": "0"})
    assert (some["answered"], some["skipped"]) == (2, 2)
    fitted = door.call("fit_responses", files=files, grammar="hungarian", fixed={"FrontLocal": 0})
    assert fitted["weights"]["LongI"] == pytest.approx(math.log(2), abs=1e-5)
