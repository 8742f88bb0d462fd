"""Praat's files, in both directions, with Praat itself as the judge."""

import numpy as np
import parselmouth
import pytest
import wugd
from parselmouth.praat import call
from wugd import InvalidInput, Source

GRAMMAR = '''File type = "ooTextFile"
Object class = "OTGrammar 2"

<HarmonicGrammar>
0 ! leak
2 constraints
constraint [1]: "No ""Coda""" 3 3 1 ! 1 "comment"
constraint [2]: "Max" 1.5 1.5 1

1 fixed rankings
   1 2

2 tableaus
input [1]: "tat" 2
   candidate [1]: "ta" 0 1
   candidate [2]: "tat" 1 0
input [2]: "a" 3
   candidate [1]: "a" 0 0
   candidate [2]: "at" 1 0
   candidate [3]: "a" 0 12
'''
PAIRS = '"ooTextFile"\nPairDistribution\n2 pairs\n"a"\t"a"\t2\t1\ta\n"tat" "tat" 0.5\n'


def test_a_grammar_is_joined_to_its_distribution_by_label():
    source = Source(GRAMMAR.encode("utf-16"), distribution=Source(PAIRS))
    tableaux = wugd.read_tableaux(source)
    assert tableaux.constraints == ['No "Coda"', "Max"]
    assert tableaux.outputs == ["ta", "tat", "a", "at"]
    assert tableaux.frequencies.tolist() == [0, 0.5, 2, 0]
    assert tableaux.violations.tolist() == [[0, 1], [1, 0], [0, 0], [0, 12], [1, 0]]
    assert wugd.read_weights(source) == {'No "Coda"': 3, "Max": 1.5}
    assert wugd.read_rankings(source) == [('No "Coda"', "Max")]
    assert wugd.read_tableaux(source, distribution=Source("a,a,2\ntat,tat,.5")) == tableaux


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 constraints", "1 constraints", "line 8: it declares 1 constraints but lists more"),
        ("2 constraints", "3 constraints", "line 10: it declares 3 constraints but lists 2"),
        ("2 tableaus", "1 tableaus", "line 17: it declares 1 tableaus but lists more"),
        ("2 tableaus", "1e18 tableaus", "tableaus but lists 2"),
        ('"tat" 2', '"tat" 3', "line 17: it declares 3 candidates but lists 2"),
        ('"tat" 2', '"tat" 1', "line 16: it declares 1 candidates but lists more"),
        ('"ta" 0 1', '"ta" 0 1,5', "line 15: '1,5' is neither a number nor a string"),
        ('"ta" 0 1', '"ta" 0', "line 15: 'ta' has 1 numbers for 2 constraints"),
        ("   1 2", "   1 3", "line 11: there is no constraint 3"),
        ("OTGrammar 2", "TextGrid", "its Praat class is TextGrid"),
        ("<HarmonicGrammar>", "<Magic>", "not one of Praat's decision strategies"),
        (GRAMMAR[:55], "", "it only resembles an OTGrammar"),
    ],
)
def test_faults(old, new, message):
    with pytest.raises(InvalidInput, match=message):
        wugd.read_tableaux(Source(GRAMMAR.replace(old, new)))


def test_faults_in_a_distribution():
    for old, new, message in [
        ('"tat" 0.5', '"tot" 0.5', "p.txt: line 5: 'tot' is not a candidate of 'tat'"),
        ('"tat" "', '"tot" "', "line 5: no tableau is for 'tot'"),
        ("0.5", "-1", "line 5: the frequency -1 is negative"),
        ("2 pairs", "1 pairs", "declares 1 pairs but lists more"),
        ("\t1\ta", "\t1,3\ta", "underlying forms are to be learned"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            wugd.read_tableaux(
                Source(GRAMMAR), distribution=Source(PAIRS.replace(old, new), "p.txt")
            )


@pytest.mark.parametrize("save", ["Save as text file", "Save as short text file"])
def test_what_praat_saves(tmp_path, save):
    grammar = call("Create tongue-root grammar", "Nine", "Wolof")
    call(grammar, save, str(tmp_path / "g"))
    call(call(grammar, "To PairDistribution", 10, 0.0), save, str(tmp_path / "d"))
    tableaux = wugd.read_tableaux(tmp_path / "g", distribution=tmp_path / "d")
    assert (len(tableaux), tableaux.total_frequency) == (36, 360)
    assert tableaux.violations.tolist() == [
        [call(grammar, "Get number of violations", t + 1, c + 1, k + 1) for k in range(9)]
        for t in range(36)
        for c in range(4)
    ]


@pytest.mark.parametrize("framework", ["ot", "hg"])
def test_praat_opens_ours_and_picks_the_same_winners(tmp_path, framework):
    random = np.random.default_rng(3)
    outputs = ['ʃa "1"', "-nak ! x", "<b>", "[1]: 2"]
    violations = [random.permutation(40).reshape(4, 10) % 5 for _ in range(30)]
    tableaux = wugd.tableaux_from_arrays(
        violations, random.random((30, 4)), outputs=outputs * 30, constraints=list('abcdefghŋ"')
    )
    weights = (random.random(10) * 10).tolist()
    wugd.convert(tableaux, tmp_path / "g.OTGrammar", weights=weights, framework=framework)
    wugd.convert(tableaux, tmp_path / "g.PairDistribution")
    grammar = parselmouth.read(str(tmp_path / "g.OTGrammar"))
    pairs = parselmouth.read(str(tmp_path / "g.PairDistribution"))

    theirs = [call(grammar, "Input to output", label, 0.0) for label in tableaux.inputs]
    predictions = wugd.evaluate(tableaux, weights, framework=framework).predictions
    assert theirs == [max(p.candidates, key=lambda c: c.probability).output for p in predictions]
    drawn = wugd.convert(tableaux, to="markdown", weights=weights, framework=framework).text
    hands = [
        line.startswith("| ☞")
        for line in drawn.splitlines()
        if line.startswith(("| ☞", "|  | ʃ", "|  | -", "|  | &", "|  | \\["))
    ]
    assert [outputs[n % 4] for n, wins in enumerate(hands) if wins] == theirs
    assert [call(grammar, "Get ranking value", k + 1) for k in range(10)] == weights
    assert [call(pairs, "Get weight", n + 1) for n in range(120)] == tableaux.frequencies.tolist()


def test_marks_that_praat_would_misread_are_refused(tmp_path):
    with pytest.raises(InvalidInput, match=r"whole numbers of violations.* not 0.5"):
        wugd.convert(wugd.tableaux_from_arrays([[0.5]]), to="praat")
    wugd.convert(wugd.tableaux_from_arrays([[32_767, -1]]), tmp_path / "g.OTGrammar")
    grammar = parselmouth.read(str(tmp_path / "g.OTGrammar"))
    assert [call(grammar, "Get number of violations", 1, 1, k) for k in (1, 2)] == [32_767, -1]


def test_fixed_rankings_bind_learners_and_survive_conversion():
    pairs = Source("tat,tat,1\na,a,1")
    text = GRAMMAR.replace('"a" 3', '"a" 2').replace('   candidate [3]: "a" 0 12\n', "")
    source = Source(text, distribution=pairs)
    assert [wugd.typology(source, a_priori=given).count for given in (None, [])] == [1, 2]
    assert [wugd.rank(source, a_priori=given).consistent for given in (None, [])] == [False, True]
    values = wugd.learn(source, trials=100).weights
    assert values['No "Coda"'] > values["Max"]
    # The data go against the fixed ranking, so only a free learner gets them right.
    bound, free = (
        wugd.learnability(source, framework="stochastic-ot", runs=2, a_priori=given).languages[0]
        for given in (None, [])
    )
    assert bound.sse.mean > 1.9 > 0.1 > free.sse.mean
    assert wugd.compare(source, ["maxent", "strata"]).models[1].squared_error == 2

    written = Source(wugd.convert(source, to="praat").text)
    assert wugd.read_rankings(written) == [('No "Coda"', "Max")]
    assert "fixed rankings" in wugd.convert(source, to="csv").warnings[0]


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_a_collection_that_praat_saved(tmp_path, command):
    parselmouth = pytest.importorskip("parselmouth")
    call = parselmouth.praat.call
    objects = [
        call("Create place assimilation distribution"),
        call("Create Table with column names", "OTGrammar", 2, "a b"),
        call("Create place assimilation grammar"),
        call("Create Strings as tokens", "x y", " "),
    ]
    for name, own in ("all", objects), ("pairs", objects[0]), ("grammar", objects[2]):
        call(own, command, str(tmp_path / name))
    whole = wugd.read_tableaux(tmp_path / "all")
    apart = wugd.read_tableaux(tmp_path / "grammar", distribution=tmp_path / "pairs")
    assert whole.total_frequency == 200
    assert whole.json() == apart.json()
