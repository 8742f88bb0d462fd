"""A stored request stands alone, and gives what the original gives."""

import pytest
import wugd
from samples import PLURALS, otsoft
from wugd.library.calls import request
from wugd.messages import decoded
from wugd.operations import Context
from wugd.operations.experiments.adaptive import rehearse
from wugd.operations.grammars.evaluate import evaluate
from wugd.operations.grammars.predict import predict
from wugd.operations.inference.compare import compare
from wugd.operations.learning.fit import fit
from wugd.operations.study import StudyRequest
from wugd.store import requests

TEXT = otsoft({"é": [("a", 9, 0, 1), ("b", 1, 1, 0)]}, ["default", "dict"])
LATIN = wugd.Source(TEXT.encode("mac-roman"), "old.txt", encoding="mac-roman")
WORDS = wugd.Source("input,output\ndog,dogz\nkat,katz\n")


@pytest.mark.parametrize(
    ("operation", "fields"),
    [
        (fit, {"data": LATIN, "sigma": 2, "predictions": True}),
        (fit, {"data": {"content": TEXT.encode()}, "sigma": {"default": 1, "dict": 3}}),
        (fit, {"data": wugd.read_tableaux(LATIN), "sigma": [1, 2]}),
        (
            fit,
            {"data": WORDS, "grammar": wugd.Grammar(PLURALS, "g", [("dog", "dogs")]), "sigma": 1},
        ),
        (evaluate, {"data": LATIN, "weights": wugd.Source("default\t1\ndict\t2\n")}),
        (predict, {"model": wugd.Model.parse(PLURALS, "plurals"), "inputs": ["dog"]}),
    ],
)
def test_loaded_objects_are_stored_as_content(operation, fields):
    original = request(operation, **fields)
    stored = requests.load(operation.request, requests.dump(original))
    assert stored.model_fields_set == original.model_fields_set
    assert decoded(operation.run(stored, Context())) == decoded(operation.run(original, Context()))


def test_a_folder_is_stored_as_its_files(tmp_path):
    for name in ("stress/a.txt", ".git/config"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(b"\xff")
    stored = requests.load(StudyRequest, requests.dump(StudyRequest(name="x", files=tmp_path)))
    assert stored.files == {"stress/a.txt": b"\xff"}
    with pytest.raises(wugd.InvalidInput, match="no such folder"):
        requests.dump(StudyRequest(name="x", files=tmp_path / "missing"))


def test_a_job_reads_every_file_and_pins_every_name(database, tmp_path):
    (model := tmp_path / "model.toml").write_text(PLURALS)
    (items := tmp_path / "items.txt").write_text("dog\nkat\n")
    wugd.save_model("G", model)

    def queued(operation, **fields):
        job = wugd.submit_job(operation.name, **fields).job
        return requests.load(operation.request, Context().store.jobs.task(job).request)

    asked = queued(rehearse, model=model, items=items, rivals=["G", "hungarian"])
    assert asked.model.weights == {"AgreeVoiced": 2, "AgreeVoiceless": 1}
    assert (asked.items, asked.rivals) == (["dog", "kat"], ["G@1", "hungarian"])
    assert queued(compare, data=WORDS, models=["maxent", "G"]).models == ["maxent", "G@1"]
