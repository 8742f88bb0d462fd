"""Each README's example, as it is written."""

import re

import pytest
import wugd
from system.clients.installed import CLIENTS, KINDS, code_in, reaching

LEXICON = "stem,nak,nek\nhíd,30,1\nvíz,0,25\nhotel,6,14\nház,40,0\n"


@pytest.mark.parametrize("name", KINDS)
def test_the_example_prints_the_librarys_prediction(name, installed, server):
    client, example = installed(name), code_in(CLIENTS / name / "README.md")
    lexicon = client.folder / "lexicon.csv"
    lexicon.write_text(LEXICON, encoding="utf-8")
    if name == "typescript":
        example = client.compiled(example)
    printed = client.run(example, **reaching(server))

    wugd.fit(lexicon, grammar="hungarian", sigma=10, save="readme")
    expected = wugd.predict("readme", "hádél").predictions[0].probabilities["hádélnak"]
    assert float(re.search(r"hádélnak +(\S+)", printed)[1]) == pytest.approx(expected, abs=1e-6)
    assert re.search(r"invalid_input.*h4del", printed, re.I)
