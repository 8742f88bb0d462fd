"""What the learner finds, and what it refuses."""

import math
import os
import subprocess
import sys
from itertools import product

import pytest
import wugd
from toy_language import CHART, HARMONIC
from wugd import InvalidInput, Source, TooLarge
from wugd.statistics.bigram import Bigram


def learn(words=HARMONIC, chart=CHART, **settings):
    words = Source(words, "words.txt") if isinstance(words, str) else words
    return wugd.learn_phonotactics(words, Source(chart, "chart.txt"), **settings)


def penalties(model, *words):
    return [score.penalty for score in wugd.score_phonotactics(model, words).scores]


@pytest.fixture(scope="module")
def learned():
    return learn()


def test_it_discovers_the_tier_that_harmony_needs(learned):
    assert (learned.tiers[0].segments, learned.tiers[0].discovered) == (list("ieuo"), True)
    good, bad = penalties(learned.model, "p i m p e t i", "p i m p o t u")
    assert bad > good + 4
    good, bad = penalties(learn(discover=0, grams=2).model, "p i m p e t i", "p i m p o t u")
    assert bad == pytest.approx(good, abs=0.01)


def test_a_tier_can_be_required_to_have_a_segment():
    words = [" ".join(it) for n in (3, 4) for it in product("ptm", repeat=n) if "m" in it]
    found = learn(words * 10, tiers=["+nasal"])
    assert "*## on +nasal" in found.constraints
    with_nasal, without = penalties(found.model, "p t m p", "p t t p")
    assert without > with_nasal + 3
    assert all("m" in word for word in wugd.sample_phonotactics(found.model, 20).words)


def test_large_counts_share_weight_among_more_constraints_unless_sigma_is_given():
    counted = "p i\t900\nt i\t500\np u\t300\nm o\t200\nt e\t100\nm i\t50\n"
    shared, few = learn(counted), learn(counted, sigma=3)
    assert len(shared.constraints) > len(few.constraints)
    assert max(it.weight for it in shared.details) < max(it.weight for it in few.details)
    attested, backwards = penalties(shared.model, "p i", "i p")
    assert backwards > attested + 4


def test_order_repeats_and_spacing_do_not_change_the_grammar():
    counted = learn("".join(f"{word}\t2\n" for word in HARMONIC))
    totalled = "".join(f"{word}\t2\n" for word in HARMONIC) + f"Total\t{2 * len(HARMONIC)}"
    assert learn(totalled).grammar == counted.grammar
    assert learn(HARMONIC[::-1] * 2).grammar == counted.grammar
    assert learn([word.replace(" ", "") for word in HARMONIC] * 2).grammar == counted.grammar


def test_a_lexicon_is_read_by_its_transcriptions_and_may_count_as_types(learned):
    rows = (
        f"{word[::-1]},thing,{word},{1000 // (n + 1) + 1}\n" for n, word in enumerate(HARMONIC * 2)
    )
    lexicon = "Word,Gloss,IPA,Frequency\n" + "".join(rows)
    assert learn(lexicon, types=True).grammar == learned.grammar == learn(lexicon).grammar
    assert learn(lexicon, by_frequency=True).grammar != learned.grammar
    scored = wugd.score_phonotactics(learned.model, Source(lexicon)).scores
    assert [it.form for it in scored] == HARMONIC * 2


def test_features_may_have_any_names_but_segments_may_not():
    chart = CHART.replace("back", "back (V)").replace("syllabic", "C/V")
    found = learn(chart=chart, tiers=["+C/V"])
    assert "*[+back_V][-back_V] on +C_V" in found.constraints
    with pytest.raises(InvalidInput, match=r"^chart\.txt: the segment 'm!' holds '!'"):
        learn(["p"], CHART.replace("\nm", "\nm!"))


def test_threads_and_instructions_do_not_change_the_grammar(learned):
    program = (
        "import wugd, toy_language as toy;"
        "print(wugd.learn_phonotactics(toy.HARMONIC, wugd.Source(toy.CHART)).grammar, end='')"
    )
    other = {
        "RAYON_NUM_THREADS": "1",
        "WUGD_SIMD": "portable",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | other)
    assert printed.decode() == learned.grammar


def test_limits_on_the_grammar_are_kept():
    found = learn(max_constraints=3, grams=1, discover=0)
    assert all(len(it.segments) == 1 for it in found.details)
    found = learn(max_constraints=3, complements=False)
    assert (len(found.constraints), found.stopped, found.warnings) == (3, "constraints", [])
    assert all(it.gain >= 100 for it in learn(min_gain=100).details)
    assert learn(["p"], max_constraints=0).model.weights == {"Length[1]": 0}


def test_words_of_the_greatest_length_are_learned():
    found = learn([" ".join("pi" * 30)] * 5, discover=0)
    [score] = wugd.score_phonotactics(found.model, ["pi" * 30], probabilities=True).scores
    assert len(found.model.weights) == len(found.constraints) + 60
    assert math.log(5.5 / 35) > score.log_probability > 60 * math.log(1 / 2)


def test_proportions_for_counts_get_a_warning():
    [warning] = learn("p i\t0.75\nt u\t0.25\n").warnings
    assert warning.startswith("No constraint qualified")


def test_it_reports_progress_and_can_be_cancelled():
    def stop(stage, done, total):
        assert total
        control.cancel()

    control = wugd.Control(progress=stop)
    words = [" ".join(it) for it in product("ptm", "ieuo", "ptm", "ieuo", "ptm", "ieuo")]
    with pytest.raises(wugd.Cancelled):
        learn([" ".join([word] * 9) for word in words] * 100, control=control)


def test_new_words_can_be_distinct_unknown_and_of_a_length(learned):
    known = Source("\n".join(word.replace(" ", "") for word in HARMONIC[::2]))
    settings = {"distinct": True, "exclude": known, "longest": 4, "shortest": 4}
    words = wugd.sample_phonotactics(learned.model, 30, **settings).words
    assert len(set(words) - set(HARMONIC[::2])) == 30
    assert {len(word.split()) for word in words} == {4}
    with pytest.raises(InvalidInput, match="no word of that length; its longest have 7"):
        wugd.sample_phonotactics(learned.model, shortest=8)


def test_the_general_sampler_draws_the_same_words(learned):
    [drawn], spaced = wugd.sample(learned.model, count=10, seed=2).samples, wugd.sample_phonotactics
    assert drawn.outputs == [it.replace(" ", "") for it in spaced(learned.model, seed=2).words]
    edited = learned.grammar + 'Far = {rule="*m / m ... _", weight=50}'
    [drawn] = wugd.sample(wugd.Model.parse(edited, "edited"), "any", 50).samples
    assert max(word.count("m") for word in drawn.outputs) == 1


def test_a_word_has_no_probability_if_it_is_too_long_or_the_grammar_is_not_maxent(learned):
    for call in wugd.predict, wugd.parse:
        with pytest.raises(InvalidInput, match=r"it has 8 segments and gen\.strings = 7"):
            call(learned.model, "pi" * 4)
    with pytest.raises(InvalidInput, match="needs MaxEnt"):
        wugd.predict(wugd.Model.parse('framework = "hg"\n' + learned.grammar, "hg"), "pi")


def test_a_fit_on_the_automaton_is_that_on_a_lattice():
    rules = "".join(f'{a}{b}{c} = "*{a} {b} {c}"\n' for a, b, c in product("pm", "ptiu", "pmi"))
    tiers = 'Far = {rule="*i u", tier="V"}\nLong = "*[]"\nFour = "*[] / # [] [] [] _ #"\n'
    start = 'wugd = 1\nsegments = {C = "p t m", V = "i e u o"}\ngen.strings = 150\n[constraints]\n'
    grammar, words = start + rules + tiers, Source("\n".join(HARMONIC))
    summed, latticed = (
        wugd.fit(words, wugd.Grammar(text), sigma=3)
        for text in (grammar, grammar + 'Idle = "*p / # [] # _ p?"')
    )
    assert (summed.converged, summed.method, latticed.method) == (True, "lbfgs", "newton")
    assert summed.objective == pytest.approx(latticed.objective, rel=1e-9)
    assert summed.weights | {"Idle": 0} == pytest.approx(latticed.weights, abs=1e-3)
    free = wugd.fit(words, wugd.Grammar(grammar))
    assert (free.stopped, free.iterations < 1000) == ("unbounded", True)
    assert "Far" in free.warnings[0]


def test_the_sums_over_all_words_count_in_the_budget_only_until_they_are_kept(learned):
    model, small = learned.model, wugd.Control(budget=20)
    with pytest.raises(TooLarge):
        wugd.predict(model, "pi", control=small)
    assert wugd.predict(model, "pi") == wugd.predict(model, "pi", control=small)


def test_keyboard_g_is_ipa_g_and_twins_are_reported():
    found = learn(["g a", "k a"] * 50, "segment syllabic\nɡ -\nk -\na +\n")
    assert found.warnings == ["ɡ and k have the same features, so they cannot be told apart."]


@pytest.mark.parametrize(
    ("words", "settings", "message"),
    [
        ("p i\np x\n", {}, r"words.txt: line 2: 'p x': unknown segment 'x' \(U\+0078\)"),
        ("p|i\n", {}, "if it is a separator, put spaces"),
        ("p i\ntt i\n", {}, "line 2: 'tt i': unknown segment 'tt'"),
        ("p i\t0\n", {}, "no word has a count above 0"),
        ("p i\tgood\n", {}, "only a count may follow a form, not 'good'"),
        ("p i\t-1\n", {}, "line 1"),
        ("p " * 61, {}, "it has 61 segments, and the limit is 60"),
        ([" "], {}, "a word needs a segment"),
        ("p i\n", {"tiers": ["+voice"]}, "tiers: the chart has no feature 'voice'"),
        ("p i\n", {"tiers": ["+nasal,+back"]}, "tiers: no segment is"),
        ("p i\n", {"tiers": ["nasal"]}, "not a list of signed features"),
        ("p i\n", {"grams": 4}, "grams: should be less than or equal to 3"),
    ],
)
def test_bad_input_is_refused_with_its_place(words, settings, message):
    with pytest.raises(InvalidInput, match=message):
        learn(words, **settings)


def test_a_chart_with_too_many_segments_or_classes_is_refused():
    def chart(rows):
        lines = (f"s{n} {' '.join(row)}\n" for n, row in enumerate(rows))
        return f"segment {' '.join(f'f{k}' for k in range(len(rows[0])))}\n" + "".join(lines)

    with pytest.raises(TooLarge, match=r"chart\.txt: the chart has 128 segments"):
        learn([f"s{n}" for n in range(128)], chart(list(product("+-", repeat=7))))
    many = chart([["+-"[k == n] for k in range(13)] for n in range(13)])
    with pytest.raises(TooLarge, match="over 3000 natural classes"):
        learn([f"s{n}" for n in range(13)], many)
    assert learn(["s0 s1"], many).model.grammar.compiled.segments == ["s0", "s1"]


def test_other_grammars_are_scored_but_not_summed():
    assert penalties("final-devoicing", "bad", "bat") == [9, 0]
    with pytest.raises(InvalidInput, match="needs a phonotactic grammar"):
        wugd.sample_phonotactics("final-devoicing")
    text = 'wugd = 1\nsegments.V = "a i"\ngen.strings = 3\n[constraints]\n'
    model = wugd.Model.parse(text + 'Far = {rule="*a / i ... _", weight=1}', "far.toml")
    with pytest.raises(InvalidInput, match=r"line 5.*a plain row of classes"):
        wugd.sample_phonotactics(model)


def test_the_bigram_is_a_distribution_and_follows_witten_and_bell():
    bigram = Bigram(["a b", "a"], [3, 1], ["a", "b", "c"])
    # Unigrams, with one added: # 5, a 5, b 4 and c 1 of 15. After # came one kind, after a two.
    assert math.exp(bigram.log_probability("a")) == pytest.approx((4 + 1 / 3) / 5 * (1 + 2 / 3) / 6)
    strings = [" ".join(it) for it in product("abc", repeat=3)]
    assert sum(math.exp(bigram.given_length(it)) for it in strings) == pytest.approx(1)
    assert (bigram.has_seen("a b"), bigram.has_seen("b")) == (True, False)
