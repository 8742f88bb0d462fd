"""The learner's sums and choices, against listing every string and every constraint."""

import math
import random
from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pytest
import wugd
from pytest import approx
from scipy.special import logsumexp, softmax
from scipy.stats import chisquare

SEEDS = range(6)


class World:
    """A random chart of four segments, and a skewed list of words of up to four."""

    def __init__(self, seed):
        draw = random.Random(seed)
        rows = draw.sample(list(product("+-0", repeat=2)), 4)
        self.rows = {s: (f, *row) for s, f, row in zip("abcd", "++--", rows, strict=True)}
        lines = ["segment f g h", *(" ".join([s, *row]) for s, row in self.rows.items())]
        self.chart = wugd.Source("\n".join(lines))
        self.strings = [it for n in range(1, 5) for it in product("abcd", repeat=n)]
        liking = {pair: draw.random() ** 3 for pair in product("abcd#", repeat=2)}
        odds = [math.prod(map(liking.get, pairwise(["#", *it, "#"]))) for it in self.strings]
        odds = [
            x * 3 ** len(it) * draw.random() ** 2 for x, it in zip(odds, self.strings, strict=True)
        ]
        heard = Counter(draw.choices(self.strings, odds, k=600))
        self.counts = np.array([heard[it] for it in self.strings])
        self.words = wugd.Source("".join(f"{' '.join(it)}\t{n}\n" for it, n in heard.items()))
        self.lengths = np.array([len(it) for it in self.strings])
        self.projected = {}

    def learn(self, **settings):
        settings |= {"tiers": ["+f", "-f"], "by_frequency": True}
        return wugd.learn_phonotactics(self.words, self.chart, **settings)

    def marks(self, tier, terms):
        if tier not in self.projected:
            rows = (["#", *(s for s in it if s in tier), "#", *" " * 6][:6] for it in self.strings)
            self.projected[tier] = np.array([list(map("abcd# ".index, row)) for row in rows])
        seen, starts = self.projected[tier], 7 - len(terms)
        fits = (np.array([s in it for s in "abcd#"] + [False])[seen] for it in terms)
        return np.all([it[:, k : k + starts] for k, it in enumerate(fits)], axis=0).sum(axis=1)

    def table(self, learned):
        tiers = {"default": "abcd", "+f": "ab", "-f": "cd"}
        return np.array([self.marks(tiers[it.tier], it.segments) for it in learned.details])

    def expected(self, learned):
        """The count that a grammar expects of each string."""
        values = np.exp(-np.array([it.weight for it in learned.details]) @ self.table(learned))
        words, sums = (np.bincount(self.lengths, it) for it in (self.counts, values))
        return values * words[self.lengths] / sums[self.lengths]

    def constraints(self):
        """Each one's tier and terms, and whether it has a complement."""
        values = list(product(range(3), "+-"))
        for tier, most in ("abcd", 3), ("ab", 2), ("cd", 2):
            natural = {
                frozenset(s for s in tier if all(self.rows[s][k] == sign for k, sign in chosen))
                for size in range(4)
                for chosen in combinations(values, size)
            } - {frozenset()}
            others = {frozenset(tier) - it for it in natural} - natural - {frozenset()}
            for length in range(1 if most == 3 else 2, most + 1):
                for terms in product([*natural, *others, "#"], repeat=length):
                    complements = sum(it in others for it in terms)
                    if complements < min(length, 2) and "#" not in terms[1:-1] and terms != ("#",):
                        yield tier, terms, complements


@pytest.mark.parametrize("seed", SEEDS)
def test_sums_and_weights_are_those_of_listing_every_string(seed):
    world = World(seed)
    learned = world.learn(tier_grams=3, term_cost=0.5, handicap=1, sigma=2)
    assert len(learned.details) > 8
    table, expected = world.table(learned), world.expected(learned)
    assert [it.observed for it in learned.details] == pytest.approx(table @ world.counts)
    assert [it.fitted for it in learned.details] == pytest.approx(table @ expected, rel=1e-10)
    words = np.bincount(world.lengths, world.counts)[world.lengths]
    heard = world.counts > 0
    likelihood = world.counts[heard] @ np.log(expected[heard] / words[heard])
    assert learned.log_likelihood == pytest.approx(likelihood, rel=1e-10)
    # At the optimum E − O = w/σ². Weights have three decimals, which can move E by 0.2%.
    for it in learned.details:
        assert it.fitted == pytest.approx(it.observed + it.weight / 4, rel=0.004, abs=0.01)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_the_pruned_search_finds_the_best_of_all_constraints(seed):
    world = World(seed)
    uniform = np.bincount(world.lengths, world.counts)[world.lengths] / 4.0**world.lengths
    best = 0
    for tier, terms, complements in world.constraints():
        marks = world.marks(tier, terms)
        observed, expected = marks @ world.counts, marks @ uniform
        if observed < expected:
            gain = expected - observed + (observed and observed * math.log(observed / expected))
            best = max(best, (gain - 2 * len(terms)) / 1.1 ** (complements + (len(terms) == 3)))
    [first] = world.learn(max_constraints=1, term_cost=2, handicap=1.1).details
    handicaps = ("^" in first.name) + (len(first.segments) == 3)
    assert (first.gain - 2 * len(first.segments)) / 1.1**handicaps == pytest.approx(best)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_each_choice_sees_the_exact_expectation_of_the_grammar_so_far(seed):
    world = World(seed)
    settings = {"selection": "accuracy", "tier_grams": 3}
    whole = world.learn(**settings)
    table = world.table(whole)
    assert len(table) > 3
    for size in range(1, min(len(table), 12)):
        before = world.expected(world.learn(max_constraints=size, **settings))
        assert whole.details[size].expected == pytest.approx(table[size] @ before, rel=0.004)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_the_grammar_file_is_the_same_model(seed):
    world = World(seed)
    learned = world.learn(tier_grams=3, term_cost=0.5)
    words = [" ".join(it) for it in world.strings]
    scores = wugd.score_phonotactics(learned.model, words, explain=True, probabilities=True).scores
    assert [it.violations for it in scores] == world.table(learned).T.tolist()
    probabilities = np.exp([it.log_probability for it in scores])
    assert probabilities.sum() == pytest.approx(1)
    smoothed = np.bincount(world.lengths, world.counts)[1:] + 0.5
    by_length = np.bincount(world.lengths, probabilities)[1:]
    assert by_length == pytest.approx(smoothed / smoothed.sum(), rel=0.002)


# It has no effect, but is no row of classes, so the grammar needs a general lattice.
IDLE = 'Idle = {rule="*a / _ # b?", weight=0}'


@pytest.mark.parametrize(("seed", "temperature"), [(0, 1), (1, 3), (2, 0.01)])
def test_the_general_commands_agree_with_listing_every_string(seed, temperature):
    world = World(seed)
    learned = world.learn(tier_grams=3, term_cost=0.5)
    marks = np.vstack([world.table(learned), np.arange(1, 5)[:, None] == world.lengths]).T
    harmonies = marks @ [*learned.model.weights.values()] / -temperature
    probabilities, words = softmax(harmonies), [*map("".join, world.strings)]
    by_word = dict(zip(words, probabilities, strict=True))
    for model in learned.model, wugd.Model.parse(learned.grammar + IDLE, "edited"):
        each = wugd.predict(model, words, temperature=temperature).predictions
        assert [it.probabilities for it in each] == [approx({it: by_word[it]}) for it in words]
        found = wugd.parse(model, "∅", top=30, temperature=temperature)
        best = [it.probability for it in found.parses]
        assert best == approx([by_word[it.output] for it in found.parses])
        assert best == approx(sorted(probabilities)[::-1][: len(best)])
        assert len({it.output for it in found.parses}) == 30 or temperature < 1
        assert found.log_z == approx(logsumexp(harmonies))
        assert found.expected_violations[: marks.shape[1]] == approx(probabilities @ marks)
        one = wugd.parse(model, words[9], temperature=temperature)
        assert one.probability == approx(probabilities[9])
        assert one.parses[0].violations[: marks.shape[1]] == marks[9].tolist()


def test_samples_follow_the_probabilities():
    world = World(0)
    model, words = world.learn().model, [" ".join(it) for it in world.strings]
    scores = wugd.score_phonotactics(model, words, probabilities=True).scores
    expected = 30_000 * np.exp([it.log_probability for it in scores])
    drawn = Counter(wugd.sample_phonotactics(model, 30_000, seed=1).words)
    bins = np.where(expected > 10, np.cumsum(expected > 10), 0)
    counts = np.bincount(bins, [drawn[word] for word in words])
    assert chisquare(counts, np.bincount(bins, expected)).pvalue > 0.001
