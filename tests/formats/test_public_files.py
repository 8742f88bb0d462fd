"""Other people's files: each loads with its known size, or is refused with a recorded reason."""

import csv
import math
import re

import pytest
import wugd
from wugd import InvalidInput

FOLDERS = [
    "otsoft", "othelp", "maxentot-csv", "other-tableaux", "hidden-structure", "praat",
    "spreadsheets", "constraint-files", "otsoft-outputs",
]  # fmt: skip
# By the end of the file's name. Any other file in those folders loads.
REFUSED = {
    r"\.grammars\.csv": "is not a number|no columns of violations",
    r"BriefOutput\.csv|successes\.csv": "no columns of violations",
    r"_Dist\d?\.txt|_dist\.txt|\.PairDistribution": "holds only frequencies",
    r"URDist\.txt": "underlying forms to be learned",
    r"ilokano_grammar\.txt": "declares 9 constraints but lists more",
    r"CVGrammar\.txt|wolof-clean-v3\.txt": "only resembles an OTGrammar",
    r"CVData\.txt": "only resembles a PairDistribution",
    r"contrast\.xlsx|test_in\.xlsx|Kinyambo\.xlsx": "several sheets hold tables",
    r"Transformed\.xls": "a second table stands beside the first",
    r"FullHistory\.xls": "two constraints are named 'now'",
    r"\.(rcd|bcd|lfcd|ft|maxent)_(?!grammar)\w+\.txt|DraftOutput\.txt": "a report from OTSoft",
}
PRIORS = r"(Constraint(File)?|bias_file_otsoft|shi_constraints|priors1)\.txt|regularize(\.tsv)?"
WEIGHTS = r"weights1\.txt|JLOutput\.txt|_solution\.txt|TabbedOutput\.txt"


def ends(path, pattern):
    return re.search(f"({pattern})$", path.name)


def test_the_expected_sizes(public_data):
    with (public_data / "EXPECTED.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["inputs"]]
    assert len(rows) >= 58
    for row in rows:
        # The sheet is enough: the range is found.
        found = wugd.inspect(
            public_data / row["file"], sheet=row["sheet"].partition("!")[0] or None
        )
        sizes = [found.inputs, found.candidates, len(found.constraints), found.total_frequency]
        expected = [
            float(row[key] or 0)
            for key in ("inputs", "candidates", "constraints", "total_frequency")
        ]
        assert sizes == pytest.approx(expected, rel=1e-6), row["file"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_file_loads_or_is_refused_with_its_reason(public_data, folder):
    for path in (public_data / folder).iterdir():
        reason = next((why for name, why in REFUSED.items() if ends(path, name)), None)
        if reason:
            with pytest.raises(InvalidInput, match=reason):
                wugd.inspect(path)
        elif ends(path, PRIORS):
            with pytest.raises(InvalidInput, match="nothing says what its third column is"):
                wugd.read_prior(path)
            assert wugd.inspect(path, prior_spread="sigma").sigma
        else:
            found = wugd.inspect(path, kind="weights" if ends(path, WEIGHTS) else None)
            assert found.inputs or found.constraints or found.rankings, path


def test_every_chart(public_data):
    for path in public_data.glob("*/*"):
        if path.name.endswith("english_past_features.txt"):
            with pytest.raises(InvalidInput, match="a feature's value is \\+, - or 0, not '2'"):
                wugd.read_chart(path)
        elif re.search(r"[fF]eatures|ft-ipa", path.name):
            segments = wugd.inspect(path).segments
            assert {"p", "P", "b", "L1"} & segments.keys(), path


def test_every_word_list(public_data):
    pattern = r"(Learning|Testing)Data|training|testing|train\.txt|corpus|_IPA|hypo01|final_stress"
    paths = [path for path in public_data.glob("*/*") if re.search(pattern, path.name)]
    assert len(paths) >= 20
    for path in paths:
        if path.name.endswith("shona_TestingData.txt"):
            with pytest.raises(InvalidInput, match="other rows have a frequency"):
                wugd.read_words(path)
            continue
        lines = [line for line in path.read_text("utf-8").splitlines() if line.strip()]
        assert wugd.read_words(path).inputs == [line.split("\t")[0].strip() for line in lines], path
    onsets = wugd.read_words(
        public_data / "phonotactics-english/GBS-Skile__EnglishLearningData.txt"
    )
    assert (len(onsets.inputs), sum(onsets.frequencies)) == (55, 31_641)


@pytest.mark.parametrize(
    ("name", "distribution", "sizes"),
    [
        ("hidden-structure/blprickett__ts1.csv", None, (62, 3824, 15_344, 62)),
        ("hidden-structure/rstaubs__manual-hidden.txt", None, (2, 4, 8, 2)),
        ("praat/EunsunJou__PraatMetricalGrammar_2stress.txt", None, (62, 3824, 15_344, 0)),
        (
            "hidden-structure/gajajarosz__TS2000Grammar_secondary.txt",
            "hidden-structure/gajajarosz__TS1_Dist.txt",
            (62, 3824, 15_344, 62),
        ),
        (
            "hidden-structure/adelrtan__ursr_feature_matrix_train.csv",
            "hidden-structure/adelrtan__wdsr_freq_train.csv",
            (4, 8, 18, 4),
        ),
    ],
)
def test_hidden_structure(public_data, name, distribution, sizes):
    found = wugd.inspect(
        public_data / name, distribution=distribution and public_data / distribution
    )
    assert (found.inputs, found.outputs, found.candidates, found.total_frequency) == sizes


@pytest.mark.parametrize("stem", ["pater_example", "chuckchee_stress", "russian_preps"])
def test_praat_pairs_match_the_tables_that_they_were_made_from(public_data, stem):
    praat = public_data / f"praat/gouskova__{stem}"
    joined = wugd.read_tableaux(f"{praat}.OTGrammar", distribution=f"{praat}.PairDistribution")
    table = wugd.read_tableaux(public_data / f"otsoft/gouskova__{stem}.txt")
    rows = [sorted(wugd.to_frame(tableaux).values.tolist()) for tableaux in (joined, table)]
    assert rows[0] == rows[1]


@pytest.mark.parametrize("method", ["newton", "lbfgs", "cg"])
def test_the_japanese_output_of_maxent_grammar_tool(public_data, method):
    fit = wugd.fit(
        public_data / "otsoft/GBS-Skile__JapaneseLoanword.txt",
        prior=public_data / "constraint-files/GBS-Skile__JLConstraint.txt",
        prior_spread="maxent-grammar-tool",
        method=method,
    )
    recorded = wugd.read_weights(public_data / "otsoft-outputs/GBS-Skile__JLOutput.txt")
    assert fit.weights == pytest.approx(recorded, abs=1e-4)


def test_the_russian_output_of_maxent_grammar_tool(public_data):
    fit = wugd.fit(public_data / "otsoft/gouskova__russian_preps.txt", sigma=math.sqrt(100_000 / 2))
    output = "otsoft-outputs/gouskova__russian_preps.maxent_grammar_tool_solution.txt"
    assert fit.log_likelihood == pytest.approx(-13.81636, abs=1e-5)
    # The optimum is very flat, and the recorded run stopped a little short of it.
    assert fit.weights == pytest.approx(wugd.read_weights(public_data / output), abs=0.01)
