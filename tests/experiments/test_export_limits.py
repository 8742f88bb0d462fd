"""An export is written in batches, keeps to its budget, and can be cancelled."""

import pytest
import wugd
from designs import HEAD, create, items, rows
from wugd._core import Control
from wugd.errors import Cancelled, TooLarge
from wugd.experiments import export
from wugd.operations import context
from wugd.operations.experiments.responses import export_experiment


@pytest.fixture
def name(database, tmp_path):
    name = create(tmp_path, HEAD + items())
    own = wugd.join_experiment(name, consent=True)
    for trial in own.trials:
        wugd.respond(own.participant, trial.trial, trial.options[0])
    return name


def exported(name, control):
    request = export_experiment.request(experiment=name)
    return export_experiment.run(request, context.Context(control)).text


@pytest.mark.parametrize("size", [1, 4])
def test_batches_do_not_change_it(name, monkeypatch, size):
    whole = exported(name, None)
    monkeypatch.setattr(export, "_ROWS_AT_ONCE", size)
    assert exported(name, None) == whole and len(rows(whole)) > size


def test_its_budget_and_cancellation(name, monkeypatch):
    with pytest.raises(TooLarge, match="responses: this would take"):
        exported(name, Control(budget=10))
    monkeypatch.setattr(context, "_REPORT_EVERY", 2)
    (control := Control()).cancel()
    with pytest.raises(Cancelled):
        exported(name, control)
