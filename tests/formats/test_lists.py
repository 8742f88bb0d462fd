"""Word lists, feature charts and constraint files."""

import math

import pytest
import wugd
from wugd import InvalidInput, Source

DATIVE = [["nak", "nek"]]


def words(content, allomorphs=DATIVE):
    return wugd.read_words(Source(content), allomorphs)


@pytest.mark.parametrize(
    "content",
    [
        "item\tnak\tnek\tshare\nh á z\t1200\t0\t1.000\nkert\t\t2.5\t0.000\n",
        "Lexicon\n\nStem;-NEK;-Nak\nh á z;0;1.200\n;;\nkert;2,5;0\nTotal;2,5;1.200\n",
        "nak,nek,gloss,word\n1200,0,house,h á z\n0,2.5,garden,kert\n",
        '"","tő","nak","nek"\n"1","h á z",1200,0\n"2","kert",0,2.5\n',
    ],
)
def test_wide(content):
    found = words(content)
    assert (found.inputs, found.outputs) == (["h á z", "kert"], None)
    assert found.counts == {"nak": [1200, 0], "nek": [0, 2.5]}


@pytest.mark.parametrize(
    "counts", ["n_tokens\nház,háznak,9", "gloss,percent\nház,háznak,house,90%"]
)
def test_counts_under_an_unknown_heading_are_not_passed_over(counts):
    source = Source(f"input,output,{counts}\n")
    with pytest.raises(InvalidInput, match=r"line 1, column \d: no column is headed 'frequency'"):
        wugd.fit(source, grammar="hungarian")
    assert wugd.formats.read_inputs(source) == ["ház"]


def test_words_in_a_row_are_not_cut_to_the_first():
    with pytest.raises(InvalidInput, match="one word a line"):
        words("híd,ház,víz\n")


@pytest.mark.parametrize(
    ("content", "frequencies"),
    [
        ("Nr.,input,output,speaker\n1,ház,háznak,3\n2,ház,háznek,4\n", [1, 1]),
        ("ház\tháznak\t3\nház\tháznek\t0\n", [3, 0]),
        ("ház,háznak\nház,háznek\n", [1, 1]),
        ("word,UR,SR\nhouse,ház,háznak\nhouse,ház,háznek\n", [1, 1]),
        ("My list\n\nház,háznak\nház,háznek\n", [1, 1]),
        ("Count;Output;Input\n3;háznak;ház\n;háznek;ház\n", [3, 0]),
        ("input,output,frequency\nház,háznak,3\nház,háznek,1\nTotal,,4\n", [3, 1]),
        ("tő,alak,darab\nház,háznak,3\nház,háznek,1\n", [3, 1]),
        ("\t\t\tA\n\t\t\tA\nház\tháznak\t3\t1\n\tháznek\n", [3, 0]),
        ("input,candidate,obs.prob,tab.prob\nház,háznak,.75,8\nház,háznek,.25,8\n", [6, 2]),
    ],
)
def test_long(content, frequencies):
    found = words(content)
    assert (found.inputs, found.outputs) == (["ház", "ház"], ["háznak", "háznek"])
    assert (found.frequencies, found.counts) == (frequencies, None)


def test_an_unused_column_can_show_the_decimal_mark():
    assert words("item\tnak\tnek\tshare\nház\t4.310\t0\t0,5\n").counts["nak"] == [4310]


def test_bare_lists_and_counted_forms():
    assert words("in\n\n# a b #\n").inputs == ["in", "# a b #"]
    assert words("# My words\nWord\nház\n\nkert\n").lines == [3, 5]
    assert words("ház\nkert\n").frequencies is None
    assert words("K R\t20\nK L\n").frequencies == [20, 1]
    assert words("stem\tgloss\tsyllables\nház\thouse\t1\n").outputs is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,nak,neck\nház,1,0\n", "line 1, column 2: there is no column of counts for 'nek'"),
        ("item,back,front\nház,1,0\n", "headed by the allomorphs"),
        ("item,nak,nek,NAK\nház,1,0,2\n", "two columns are headed 'nak'"),
        ("item,nak,nek\nház,1,-1\n", r"line 2, column 3 \(nek\): the frequency -1 is negative"),
        ("item,nak,nek\nház,1,n/a\n", "'n/a' is not a number"),
        ("item,nak,nek\nház,1,5,0\n", "line 2, column 4: '0' stands in a column that has no head"),
        ("item,nak,nek\n,1,0\n", "line 2, column 1: this row has counts but no input"),
        ("nak,nek\n1,0\n", "a column of inputs is needed"),
        ("item,nak,nek\n", "no words"),
        ("a,b,1\na,c\n", "line 2, column 3: other rows have a frequency"),
        ("a,b,x\na,c,1\n", "line 1, column 3: 'x' is not a number"),
        ("a,b\nc\n", "line 2, column 2: this row has no output"),
    ],
)
def test_faults_in_word_lists(content, message):
    with pytest.raises(InvalidInput, match=message):
        words(content)


@pytest.mark.parametrize(
    "content",
    [
        "\tvoice\tnasal\np\t-\t0\nts\t-\t-\nm\t+\t+\n",
        ",p,ts,m,#\nvoice,−,−,+,0\nnasal,,−,+,0\n",
        "My chart\n\nsymbol;IPA;voice;nasal\np;p;-;0\nts;t͡s;-;-\nm;m;+;+\n",
        "\twb\tvoice\tnasal\n<#\t+\t0\t0\n#>\t+\t0\t0\np\t-\t-\t0\nts\t-\t-\t-\nm\t-\t+\t+\n",
        "   voice nasal\np  -     0\nts -     -\nm  +     +\n",
    ],
)
def test_charts(content):
    chart = wugd.read_chart(Source(content))
    assert (chart.features, chart.segments) == (
        ["voice", "nasal"],
        {"p": "-0", "ts": "--", "m": "++"},
    )
    assert chart.warnings == []


def test_an_unclear_chart_is_settled_by_its_segments():
    source = Source(",F,G\na,+,-\nb,-,-\n")
    with pytest.raises(InvalidInput, match="unclear whether the segments run down or across"):
        wugd.read_chart(source)
    assert wugd.read_chart(source, ["a"]).features == ["F", "G"]
    assert wugd.read_chart(source, ["F"]).features == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",voice,nasal\np,-,-\nb,+,?\nm,+,+\n", "line 3, column 3: .* not '\\?'"),
        (",voice,nasal\np,-,?\nb,+,-\nm,+,+\n", "line 2, column 3: .* not '\\?'"),
        (",voice,nasal\np,-,-\np,+,-\n", "line 3, column 1: 'p' is listed twice"),
        (",voice,nasal\np,-,-,+\nm,+,+\n", "line 2, column 4: '\\+' stands under no heading"),
        ("  voice nasal\np - -\nm +\n", "line 3"),
    ],
)
def test_faults_in_charts(content, message):
    with pytest.raises(InvalidInput, match=message):
        wugd.read_chart(Source(content))


def grammar_of(chart, rule):
    text = wugd.convert(Source(chart), to="grammar").text
    return wugd.Grammar(f'{text}Rule = {{ rule = "{rule}", weight = 2 }}\n')


def test_a_chart_with_twins_and_no_word_edges_serves():
    chart = "\tvoice\tnasal\np\t−\t−\nt\t−\t−\nm\t+\t+\n"
    assert wugd.inspect(Source(chart)).warnings == [
        "p and t have the same features, so they cannot be told apart."
    ]
    tableaux = wugd.tableau(grammar_of(chart, "*# [+nasal]"), ["m p", "p m"])
    assert (2 * tableaux.violations).tolist() == [[2], [0]]


def test_spaces_separate_segments_and_a_dot_does_not():
    grammar = grammar_of(",cont,strid\nt,-,-\ns,+,+\nts,-,+\na,+,0\n", "*[]")
    forms = words("ts a\nt s a\na\n").inputs
    assert wugd.tableau(grammar, forms).violations.tolist() == [[2], [3], [1]]
    with pytest.raises(InvalidInput, match=r"line 2.*'\.'.*separat"):
        wugd.inspect(Source("ts a\nt.a\n"), grammar)


@pytest.mark.parametrize(
    ("content", "spread", "sigma"),
    [
        ("No Coda\t-1\t.5\nMax\t2\t8\n", "sigma", [0.5, 8]),
        ("No Coda -1 .25\nMax 2 4\n", "variance", [0.5, 2]),
        ("Priors\n\nNo Coda;-1;0,5\nMax;2;8\n", "maxent-grammar-tool", [0.5, 2]),
        ("Constraint,Mu,Sigma\nNo Coda,-1,.5\nMax,2,8\n", None, [0.5, 8]),
        ("σ²,μ,name,note\n.25,-1,No Coda,x\n4,2,Max\n", None, [0.5, 2]),
    ],
)
def test_priors(content, spread, sigma):
    prior = wugd.read_prior(Source(content), spread)
    assert prior.mu == {"No Coda": -1, "Max": 2}
    assert list(prior.sigma.values()) == sigma


@pytest.mark.parametrize(
    ("content", "spread", "message"),
    [
        ("A\t0\t10\n", None, "--prior-spread with sigma .* variance, or maxent-grammar-tool"),
        ("A\t0\t10\nB\t0\t0\n", "sigma", "line 2, column 3: a prior's spread is above 0"),
        ("A\t0\t10\nA\t0\t1\n", "sigma", "line 2, column 1: 'A' is listed twice"),
        ("A\t0\nB\t0\t1\n", "sigma", "line 1, column 3: a number for 'A' is missing"),
        ("A\tx\ty\nB\t0\t1\n", "sigma", "line 1, column 2: 'x' is not a number"),
        ("A,0,0,5\n", "sigma", "line 1, column 4"),
        ("name,mu,sigma\nA,0,4\n", "variance", "its heading says sigma"),
    ],
)
def test_faults_in_priors(content, spread, message):
    with pytest.raises(InvalidInput, match=message):
        wugd.read_prior(Source(content), spread)


@pytest.mark.parametrize(
    "content",
    [
        "A(x,y)\t1.5\nB\t0\n",
        "A(x,y)\t-1.5\nB\t0\n",
        "Constraint;Weight\nA(x,y);1,5\nB;0\n",
        "A(x,y)\tB\n1.5\t0\n",
        "Found:\n---\nA(x,y): 1.500\nB: 0.000\n---\nother: 3\n",
        "Input: x\tA(x,y)\tB\nA(x,y) (mu=0.0, sigma^2=1.0E7)\t1.5\nB (mu=0.0, sigma^2=1.0)\t0.0\n",
        "\t\t\tA(x,y)\tB\n\t\t\t1.5\t0\nx\ta\t1\t1\n",
        '{"weights": {"A(x,y)": 1.5, "B": 0}, "objective": 3}',
        '{"A(x,y)": 1.5, "B": 0}',
    ],
)
def test_weights(content):
    weights = wugd.read_weights(Source(content))
    assert weights == {"A(x,y)": 1.5, "B": 0}
    assert math.copysign(1, weights["B"]) == 1


def test_negative_weights_under_a_header_stay_negative():
    assert wugd.read_weights(Source("constraint,weight\nA,-1\n")) == {"A": -1}


def test_classes():
    for content in (
        "Id\tPos F\n*D\tM\n",
        "Constraint,Class\nId,faithfulness\n*D,m\n",
        "Id F\n*D M\n",
    ):
        assert wugd.read_classes(Source(content)) == {"Id": "faithfulness", "*D": "markedness"}
    with pytest.raises(InvalidInput, match="line 2, column 2: a class is M or F, not 'X'"):
        wugd.read_classes(Source("Id\tF\n*D\tX\n"))
    with pytest.raises(InvalidInput, match="line 1, column 2: a class is M or F, not 'X'"):
        wugd.read_classes(Source("Id\tX\n*D\tM\n"))


def test_rankings():
    matrix = "\tA\tB(x,y)\tC\nA\t0\t1\nB(x,y)\t\t\t1\nC\n"
    for content in (matrix, "Fixed\n\n" + matrix, "A >> B(x,y)\nB(x,y) ≫ C\n", "A >> B(x,y) >> C"):
        assert wugd.read_rankings(Source(content)) == [("A", "B(x,y)"), ("B(x,y)", "C")]
    with pytest.raises(InvalidInput, match="line 4, column 1: 'D' is not among the columns"):
        wugd.read_rankings(Source(matrix.replace("\nC", "\nD")))
    with pytest.raises(InvalidInput, match="line 2, column 2: only 1 may stand here"):
        wugd.read_rankings(Source(matrix.replace("0", "1")))
