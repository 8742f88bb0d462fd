import numpy as np
import pytest
import wugd
from doors import Refused

WORDS = ["hádél", "vádém", "szik", "bontért", "kámit", "hagél"]
_RANDOM = np.random.default_rng(0)
_ROWS = [
    f"p{p},{word},{20 + 5 * p},{'nak' if _RANDOM.random() < 0.1 + p / 9 else 'nek'}\n"
    for p in range(8)
    for word in WORDS * 2
]
DATA = {"text": "participant,input,age,choice\n" + "".join(_ROWS)}
ASKED = {"data": DATA, "grammar": "hungarian", "sigma": 2}


def test_a_saved_model_predicts_for_its_participants(door):
    asked = ASKED | {"intercept": ["participant"], "covariate": ["Bilabial=age"], "sd_sigma": 3}
    result, own = door.call("fit", **asked, save="speakers", predictions=True), wugd.fit(**asked)
    assert result["errors"] == "hierarchical" and result["weights"] == pytest.approx(own.weights)
    assert result["effects"][0]["reference"] == 37.5
    last = own.deviations["participant"]["p7"]
    assert result["deviations"]["participant"]["p7"]["intercept"] == pytest.approx(last.intercept)
    for more in ({}, {"participant": "p7", "given": {"age": "55"}}):
        (found,) = door.call("predict", model="speakers", inputs=["vádém"], **more)["predictions"]
        expected = wugd.predict(own.model, "vádém", **more).predictions[0].candidates[0]
        assert found["candidates"][0]["probability"] == pytest.approx(expected.probability)
    with pytest.raises(Refused, match="no column is headed 'height'"):
        door.call("fit", **ASKED, slope=["height"])


def test_the_default_and_the_posterior(door):
    assert door.call("drop_one", **ASKED)["structure"]["slope"] == ["participant"]
    asked = ASKED | {"bayes": True, "chains": 2, "draws": 20, "warmup": 30, "keep": True}
    result, own = door.call("fit", **asked), wugd.fit(**asked)
    assert result["loo"]["elpd"] == pytest.approx(own.loo.elpd)
    assert (
        result["posterior"]["parameters"]["Bilabial"]["values"]
        == own.posterior.parameters["Bilabial"].values
    )
