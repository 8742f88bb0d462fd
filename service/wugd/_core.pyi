from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, final

import numpy as np
from numpy.typing import NDArray

from wugd.columns import Columns
from wugd.messages import Tableau

VERSION: str
BRIEF: int
"""A call with a budget of at most this many candidates keeps the GIL."""

@final
class Control:
    """A budget of candidates, a progress callback and a way to cancel from another thread.

    The callback gets the stage, the steps done and their total (or None), 20 times a second.
    `brief` work, on a budget of at most `BRIEF`, keeps the GIL and cannot be stopped.
    """

    def __new__(
        cls,
        *,
        budget: int = ...,
        progress: Callable[[str, int, int | None], object] | None = None,
        brief: bool = False,
    ) -> Control: ...
    def cancel(self) -> None: ...
    def report(self, stage: str, done: int, total: int | None) -> None:
        """For a loop in Python: tell the callback, or raise `Cancelled`."""
    @property
    def budget(self) -> int: ...

@final
class Tableaux:
    """Inputs, their candidates, and each candidate's frequency and violations. Immutable."""

    def __new__(cls, columns: Columns) -> Tableaux: ...
    def __len__(self) -> int: ...
    def columns(self) -> Columns: ...
    def select(self, labels: Sequence[str], control: Control | None) -> Tableaux: ...
    def most_frequent(self) -> list[tuple[str, str]]:
        """Each observed input with its most frequent output, or with each of those that tie."""
    def with_frequencies(self, frequencies: Sequence[float]) -> Tableaux:
        """The same tableaux with other frequencies, one per output."""
    def keeping(self, is_kept: Sequence[bool]) -> Tableaux:
        """The same tableaux with only some of the constraints."""
    @property
    def outputs_per_input(self) -> list[int]: ...
    def followed_by(self, other: Tableaux) -> Tableaux: ...
    def json(self) -> bytes: ...
    def protobuf(self) -> bytes: ...
    def fingerprint(self) -> str:
        """A SHA-256 digest of the content."""
    @property
    def constraints(self) -> list[str]: ...
    @property
    def short_names(self) -> list[str]: ...
    @property
    def inputs(self) -> list[str]: ...
    @property
    def outputs(self) -> list[str]: ...
    @property
    def candidate_count(self) -> int:
        """Rows of violations: with hidden structure, parses."""
    @property
    def total_frequency(self) -> float: ...
    @property
    def frequencies(self) -> NDArray[np.float64]:
        """One per output."""
    @property
    def violations(self) -> NDArray[np.float64]:
        """Candidates × constraints."""

class _Words(TypedDict):
    unit: str
    numbers: Sequence[int]
    inputs: Sequence[str]
    outputs: Sequence[str] | None
    frequencies: Sequence[float]
    counts: Sequence[tuple[str, Sequence[float]]]
    own_candidates: bool

_Inputs: TypeAlias = tuple[Sequence[str], Sequence[tuple[str, Sequence[str]]]]

@final
class Grammar:
    def __new__(cls, text: str, lexicon: Sequence[tuple[str, str]] | None) -> Grammar: ...
    @property
    def constraints(self) -> list[str]: ...
    @property
    def weights(self) -> list[float | None]: ...
    @property
    def segments(self) -> list[str]: ...
    @property
    def is_faithfulness(self) -> list[bool]: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def mistake(self) -> str | None: ...
    @property
    def allomorphs(self) -> list[list[str]]: ...
    @property
    def may_need_lattices(self) -> bool: ...
    @property
    def rewrites(self) -> bool:
        """Whether its candidates come from `gen.rewrite`."""
    @property
    def ignores_input(self) -> bool:
        """Whether it generates all strings."""
    def is_one_string(self, word: str) -> bool:
        """Whether an input names one of all strings, and not their whole tableau."""
    @property
    def framework(self) -> str | None: ...
    @property
    def waits_for_data(self) -> bool: ...
    @property
    def allomorph_segments(self) -> list[list[list[str]]]: ...
    @property
    def inputs(self) -> list[str]: ...
    @property
    def ranking(self) -> str | None: ...
    @property
    def ranking_values(self) -> list[float | None] | None:
        """From 1 for the lowest stratum, if the file has a ranking and its framework goes by it."""
    @property
    def fixed_rankings(self) -> list[tuple[int, int]]: ...
    @property
    def has_open_inventory(self) -> bool: ...
    @property
    def has_derivations(self) -> bool: ...
    @property
    def levels(self) -> list[str]: ...
    @property
    def waits_for_morphemes(self) -> bool: ...
    def ranked_as(self, ranking: str, keep_framework: bool) -> str:
        """The grammar file with this ranking. A weighted framework becomes strata, unless kept."""
    @property
    def has_bases(self) -> bool: ...
    def evaluated_by(self, evaluator: Evaluator) -> Grammar:
        """The grammar that finds the output bases that data lack with this evaluator."""
    def indexed_to(self, words: Sequence[str]) -> str:
        """The grammar file, with each `indexed = true` replaced by these words' morphemes."""
    def text_for(self, words: _Inputs | _Words) -> str | None:
        """Under `ipa = "..."`, the file that lists these words' segments too, if they have more."""
    def class_terms(self) -> list[str]:
        """A term for each named class, and for each value of each feature in the chart."""
    def members(self, terms: Sequence[str]) -> list[list[str]]:
        """Each term's segments: none if it is faulty, or depends on tags or stress."""
    def attested_in(self, words: _Words) -> str:
        """The grammar file, with each `attested = true` replaced by the n-grams found."""
    def tableaux(self, words: _Inputs | _Words, control: Control | None) -> Tableaux: ...
    def tableaux_of_json(self, request: bytes, control: Control | None) -> Tableaux | None:
        """For `{"inputs": [...]}` and no more; None for any other request."""
    def evidence(self, words: _Words, control: Control | None) -> Tableaux: ...
    def contenders(
        self, words: _Inputs | _Words, plan: _Selection, control: Control | None
    ) -> tuple[Tableaux, list[tuple[bool, list[str | None]]]]:
        """By input: whether candidates were left out, and its label for each of `asked`."""
    def evaluate(
        self,
        words: _Inputs | _Words,
        evaluator: Evaluator,
        most_listed: int,
        control: Control | None,
    ) -> Predictions:
        """Not for MaxEnt. Past `most_listed` candidates, only winners and data are listed."""
    def explain(
        self, words: _Inputs, control: Control | None
    ) -> list[tuple[list[str], list[tuple[int, int, float]]]]:
        """For each candidate, its positions and the (constraint, position, count) of its marks."""
    def predict(
        self, words: _Inputs | _Words, maxent: MaxEnt, top: int, control: Control | None
    ) -> Predictions: ...

class _Selection(TypedDict):
    most_listed: int
    evaluator: Evaluator | None
    with_losers: bool
    without_entailed: bool
    asked: Sequence[str]

class _SearchClass(TypedDict):
    segments: list[int]
    terms: int

class _SearchPlan(TypedDict):
    frames: list[tuple[str, int]]
    segments: int
    classes: list[_SearchClass]

class _SearchTest(TypedDict):
    weights: list[float]
    permutations: int
    seed: int
    top: int

class _Context(TypedDict):
    frame: int
    classes: list[int]
    handicap: float
    p: float

class _Contexts(TypedDict):
    contexts: list[_Context]
    shuffled: int

@final
class EnvironmentSearch:
    """`probing` ends in a rule for each segment in each hole of each frame."""

    def __new__(
        cls,
        probing: Grammar,
        words: _Words,
        tableaux: Tableaux,
        plan: _SearchPlan,
        control: Control | None,
    ) -> EnvironmentSearch: ...
    @property
    def context_counts(self) -> list[int]: ...
    def run(self, tableaux: Tableaux, test: _SearchTest, control: Control | None) -> _Contexts: ...

def inputs_decided(tableaux: Tableaux) -> list[int]:
    """By constraint: in how many observed tableaux it tells some candidates from others."""

class _Parse(TypedDict):
    output: str
    parse: str | None
    probability: float
    violations: list[float]

class _Parses(TypedDict):
    log_z: float
    probability: float | None
    expected_violations: list[float]
    parses: list[_Parse]

def best_parses(
    source: Grammar | Tableaux,
    maxent: MaxEnt,
    word: tuple[str, str | None],
    top: int,
    control: Control | None,
) -> _Parses: ...
def sample_outputs(
    source: Grammar | Tableaux,
    maxent: MaxEnt,
    inputs: Sequence[str],
    count: int,
    seed: int,
    control: Control | None,
) -> list[list[str]]: ...

@final
class MaxEnt:
    def __new__(cls, weights: Sequence[float], temperature: float) -> MaxEnt: ...
    def evaluate(self, tableaux: Tableaux, control: Control | None) -> Predictions: ...

@final
class Predictions:
    @property
    def probabilities(self) -> NDArray[np.float64]: ...
    @property
    def samples(self) -> int | None: ...
    def top(self, count: int) -> Predictions:
        """Each input's likeliest outputs, with the probability left over."""
    def log_likelihood(self, per_input: bool) -> float: ...
    def json(self, with_frequencies: bool) -> bytes: ...
    def protobuf(self, with_frequencies: bool) -> bytes: ...
    def table(self, with_frequencies: bool) -> dict[str, list[Any]]:
        """Columns with a row for each output."""

class _FitSettings(TypedDict):
    mu: Sequence[float | None]
    sigma: list[float | None]
    fixed: list[float | None]
    start: Sequence[float | None]
    bias: Sequence[float | None]
    restarts: int | None
    seed: int
    per_input: bool
    allow_negative: bool
    temperature: float
    method: str | None
    max_iterations: int

class _Fit(TypedDict):
    weights: list[float]
    log_likelihood: float
    objective: float
    tokens: float
    method: Literal["lbfgs", "cg", "newton"]
    iterations: int
    stopped: Literal["converged", "unbounded", "iteration_limit", "stalled"]
    findings: list[tuple[str, list[int]]]
    has_hidden_structure: bool
    start: list[float]
    objectives: list[float]
    no_errors_because: str | None

def fit(tableaux: Tableaux, settings: _FitSettings, control: Control | None) -> _Fit: ...

class _DerivedFit(TypedDict):
    weights: list[float]
    log_likelihood: float
    objective: float
    tokens: float
    iterations: int
    stopped: Literal["converged", "iteration_limit", "stalled"]
    start: list[float]
    objectives: list[float]
    hessian: list[list[float]]
    idle: list[int]

def fit_derivations(
    grammar: Grammar, words: _Words, settings: _FitSettings, control: Control | None
) -> _DerivedFit: ...
def derive(
    grammar: Grammar,
    words: _Inputs | _Words,
    evaluator: Evaluator,
    top: int | None,
    control: Control | None,
) -> tuple[Predictions, list[dict[str, object]]]:
    """With the likeliest derivation of each output, unless the words are a list of data."""

def step_tableaux(
    grammar: Grammar, words: _Inputs, evaluator: Evaluator, control: Control | None
) -> tuple[Tableaux, list[dict[str, object]]]:
    """With where each stands in its derivation."""

def surface_allomorphs(
    grammar: Grammar, words: Sequence[tuple[Sequence[int], str]], control: Control | None
) -> list[list[str]]:
    """Cuts each output into a piece for each of its numbered morphemes."""

class _Spread(TypedDict):
    standard_errors: list[float | None]
    rank: int
    covariances: list[list[float | None]]

def covariance(
    tableaux: Tableaux,
    settings: _FitSettings,
    weights: Sequence[float],
    among: Sequence[int],
    control: Control | None,
) -> _Spread | None:
    """At a fit's optimum, unless it is too large. A fixed or undetermined weight has None."""

def intervals(
    tableaux: Tableaux, settings: _FitSettings, weights: Sequence[float], control: Control | None
) -> list[
    tuple[int, float | None, float, float, float, Literal["quadratic", "refitted", "approximate"]]
]:
    """At a fit's optimum: each fitted constraint, its standard error, the ends of its interval,
    χ² against a weight of 0, and what those three rest on."""

@final
class Submodel:
    """The optimum of a subset of the constraints, on data without hidden structure."""

    def __new__(
        cls,
        tableaux: Tableaux,
        settings: _FitSettings,
        is_kept: Sequence[bool],
        weights: Sequence[float],
        control: Control | None,
    ) -> Submodel: ...
    @property
    def log_likelihood(self) -> float: ...
    @property
    def converged(self) -> bool: ...
    def toggled(self, changed: Sequence[int], is_next: bool, control: Control | None) -> Submodel:
        """With those constraints dropped or added. If `is_next`, others will start from it."""
    def most_gains(self, control: Control | None) -> list[float]:
        """By constraint, the most that dropping or adding it can gain in log likelihood."""

def outline(data: Tableaux) -> Tableaux:
    """With a tableau for each lattice, which has its observed outputs and no marks. A pool's
    outputs are numbered as these are."""

@final
class Pool:
    """Merged tableaux, and the units to resample. A participant is the outputs that they chose.

    Among its weights, ±inf is one that grows without bound, and NaN one that is undetermined.
    """

    def __new__(
        cls,
        tableaux: Tableaux,
        per_input: bool,
        unit: Literal["token", "input", "participant"],
        participants: Sequence[Sequence[int]],
    ) -> Pool: ...
    @property
    def units(self) -> int: ...
    @property
    def size(self) -> int:
        """A rough measure of the work of one fit."""
    def estimates(self, settings: _FitSettings, control: Control | None) -> NDArray[np.float64]:
        """The weights of the data themselves."""
    def trading_off(self, settings: _FitSettings, control: Control | None) -> list[bool]:
        """By constraint: whether only a bound could ever determine its weight."""
    def replicates(
        self,
        settings: _FitSettings,
        grammar: MaxEnt | None,
        numbers: tuple[int, int],
        control: Control | None,
    ) -> NDArray[np.float64]:
        """Those of data simulated from `grammar`, or else of bootstrap samples, end to end."""

@final
class Folds:
    """Without a count, leave-one-out. Without a seed, units are dealt in turn."""

    def __new__(cls, pool: Pool, count: int | None, seed: int | None) -> Folds: ...
    def __len__(self) -> int: ...
    @property
    def copies(self) -> list[int]:
        """How many folds each stands for."""
    def responses(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64], NDArray[np.float64]]:
        """All that is held out, fold after fold: the folds, outputs and frequencies."""
    def log_probabilities(self, grammar: MaxEnt) -> NDArray[np.float64]:
        """Of those responses, all under one grammar."""
    def fit(
        self, settings: _FitSettings, folds: tuple[int, int], control: Control | None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], int]:
        """The weights without each fold, each response's log probability under them, and how
        many folds were separable or stopped short."""
    def learn(
        self, learner: _Learner, folds: tuple[int, int], control: Control | None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], int]:
        """The same for a ranking or online learner."""

class _Learner(TypedDict):
    method: dict[Literal["online", "categorical", "bayesian", "strata"], object]
    framework: _Framework
    samples: int | None
    seed: int

class _Grouping(TypedDict):
    levels: NDArray[np.uint32]
    slopes: list[int]
    kinds: NDArray[np.uint32] | None
    correlated: bool

class _Effect(TypedDict):
    constraint: int
    covariate: int
    sigma: float | None

class _Terms(TypedDict):
    groupings: list[_Grouping]
    effects: list[_Effect]
    sd_sigma: float | None

class _Deviations(TypedDict):
    values: list[float]
    standard_errors: list[float]

class _HierarchicalFit(TypedDict):
    estimates: list[float]
    covariance: list[list[float]]
    deviations: list[_Deviations]
    log_likelihood: float
    objective: float
    iterations: int
    stopped: Literal["converged", "iteration_limit", "stalled"]

class _Loo(TypedDict):
    elpd: float
    standard_error: float
    effective_parameters: float
    high_k: list[int]

class _Draws(TypedDict):
    draws: NDArray[np.float64]
    diverged: NDArray[np.bool_]
    deviations: list[_Deviations]
    loo: _Loo
    log_likelihood: float
    objective: float

@final
class Trials:
    """Responses to tableaux. The engine's `learn::hierarchical` describes the arrays."""

    def __new__(
        cls,
        tableaux: Tableaux,
        outputs: NDArray[np.uint32],
        counts: NDArray[np.float64],
        ratings: NDArray[np.uint32] | None,
        covariates: Sequence[NDArray[np.float64]],
    ) -> Trials: ...
    def typical_marks(self) -> list[float]: ...
    def fit(
        self, terms: _Terms, settings: _FitSettings, errors: bool, control: Control | None
    ) -> _HierarchicalFit: ...
    def sample(
        self,
        terms: _Terms,
        settings: _FitSettings,
        sampling: dict[str, int],
        control: Control | None,
    ) -> _Draws: ...
    def score_products(
        self, clusters: NDArray[np.uint32], maxent: MaxEnt, control: Control | None
    ) -> NDArray[np.float64]: ...

def averaged_predictions(
    tableaux: Tableaux,
    harmonies: NDArray[np.float64],
    loadings: NDArray[np.float64],
    control: Control | None,
) -> Predictions: ...

@final
class Sheet:
    """UTF-8 text as rows of cells. Lines count from 1 and columns from 0."""

    def __new__(
        cls, text: bytes, separator: str, decimal: str | None = None, names_cells: bool = False
    ) -> Sheet: ...
    def rows(self, limit: int = ...) -> list[tuple[int, int, list[str]]]:
        """Each row that is not blank: its line, the offset of its end, and its cells."""
    def place(self, line: int, column: int) -> str: ...
    def columns(
        self, start: int, roles: Sequence[str], headings: Sequence[str]
    ) -> tuple[list[int], list[list[str]], list[list[float | None]]]:
        """From an offset on: the rows' lines, the columns of labels and those of numbers."""
    def tableaux(
        self, layout: object, control: Control | None = None
    ) -> tuple[Tableaux, float, bool, list[str], int]:
        """The tableaux, their frequency as written, whether all marks were negative, and the
        first inputs that have just one candidate."""

def nested_tableaux(constraints: Sequence[str], tableaux: Sequence[Tableau]) -> Tableaux: ...
def read_json_tableaux(text: bytes) -> tuple[Tableaux, list[tuple[str, float]]]:
    """With any weights, by name."""

def is_utf8(content: bytes) -> bool: ...
def cell_number(text: str) -> float | None: ...
def column_letters(column: int) -> str: ...
def join_columns(
    columns: Sequence[Sequence[str] | list[float] | NDArray[np.float64]],
    separator: str,
    quotes: bool,
) -> bytes: ...
def join_tableaux(
    tableaux: Tableaux, separator: str, quotes: bool, repeats_input: bool
) -> bytes: ...
def file_needs(tableaux: Tableaux) -> tuple[bool, bool, bool, bool]:
    """Whether a file needs hidden structure, multiplicities, literal signs and quoting."""

class _OtGrammar(TypedDict):
    tableaux: Tableaux
    strategy: str
    leak: float
    rankings: list[float]
    plasticities: list[float]
    fixed_rankings: list[tuple[int, int]]

def read_praat_grammar(
    text: bytes, name: str | None, split_at_arrow: bool, control: Control | None
) -> _OtGrammar:
    """`name` chooses among the objects of a Collection."""

def read_praat_pairs(text: bytes, name: str | None) -> list[tuple[int, str, str, float]]:
    """Each pair's line, input, output and frequency."""

def distribute(tableaux: Tableaux, pairs: Sequence[tuple[int, str, str, float]]) -> Tableaux: ...

class _Framework(TypedDict):
    decision: str
    link: str
    noise: float
    temperature: float
    partial_order: list[tuple[int, int]]

@final
class Evaluator:
    """A framework with a value for each constraint."""

    def __new__(
        cls, framework: _Framework, values: list[float], samples: int | None, seed: int
    ) -> Evaluator: ...
    def evaluate(self, tableaux: Tableaux, control: Control | None) -> Predictions: ...
    def pairwise_acceptability(
        self, tableaux: Tableaux, control: Control | None
    ) -> list[tuple[float, float]]:
        """By output: the score and its standard error."""

def split_ranking(text: str) -> list[list[str]]:
    """The names in `A >> B, C`, by stratum from the highest."""

def harmonic_bounding(tableaux: Tableaux, control: Control | None) -> list[tuple[list[int], bool]]:
    """By parse: the parses that bound it in OT, and whether it can win in HG."""

def fringes_needed(
    tableaux: Tableaux,
    cores: list[tuple[float, float]],
    fringes: list[float],
    control: Control | None,
) -> list[int | None]: ...

class _OnlineSettings(TypedDict):
    rule: str
    by_marks: bool
    from_expectations: bool
    centred: bool
    parsing: str
    order: str
    ties_are_errors: bool
    initial: list[float]
    rates: list[float]
    floor: float | None
    biases: list[tuple[int, float]]
    plasticity_noise: float
    a_priori: list[tuple[int, int]]
    a_priori_gap: float

class _Schedule(TypedDict):
    trials: int
    plasticities: list[float]
    checkpoints: int
    seed: int
    runs: int
    first_run: int

class _Checkpoint(TypedDict):
    trial: int
    errors: int
    values: list[float]

class _Run(TypedDict):
    values: list[float]
    errors: int
    status: Literal["settled", "unsettled", "diverged"]
    error_rate: float
    drifting: list[int]
    curve: list[_Checkpoint]

def learn_online(
    tableaux: Tableaux,
    per_input: bool,
    framework: _Framework,
    settings: _OnlineSettings,
    schedule: _Schedule,
    control: Control | None,
) -> list[_Run]: ...

class _NoisyFit(TypedDict):
    values: list[float]
    log_likelihood: float | None
    standard_error: float
    converged: bool

def fit_noisy(
    tableaux: Tableaux,
    per_input: bool,
    framework: _Framework,
    settings: _OnlineSettings,
    control: Control | None,
) -> _NoisyFit:
    """By maximum likelihood. Of the settings it keeps to the floor and the a priori rankings."""

def train(
    tableaux: Tableaux, per_input: bool, learner: _Learner, control: Control | None
) -> tuple[list[float], bool]:
    """Weights or ranking values, and whether the learner settled on them."""

class _Design(TypedDict):
    framework: _Framework
    settings: _OnlineSettings
    schedule: _Schedule
    per_input: bool
    generations: int
    samples: int
    scored: list[str]
    lists_endings: bool

class _Moments(TypedDict):
    mean: float
    squares: float

class _Summary(TypedDict):
    trials: list[int]
    points: list[dict[str, _Moments]]
    inputs: list[str]
    original: list[str]
    endings: list[tuple[list[str], int]]

def simulate(tableaux: Tableaux, design: _Design, control: Control | None) -> _Summary: ...
def simulation_seconds(tableaux: Tableaux, design: _Design, control: Control | None) -> float:
    """Check a design, and guess the time of one of its runs on one core."""

class _RankSettings(TypedDict):
    algorithm: str
    a_priori: list[tuple[int, int]]
    is_faithfulness: list[bool]
    specificity: list[tuple[int, int]] | None
    most_frequent: bool

class _Pair(TypedDict):
    input: str | None
    winner: str | None
    loser: str | None
    prefer_winner: list[int]
    prefer_loser: list[int]

class _Ranking(TypedDict):
    strata: list[list[int]]
    weights: list[float]
    conflict: list[_Pair]
    ties: list[_Pair]
    arguments: list[tuple[list[int], list[int]]] | None
    necessary: list[int]

class _Hypothesis(TypedDict):
    probability: float
    rankings: float
    errors: float
    strata: list[list[int]]

class _BestStrata(TypedDict):
    strata: list[list[int]]
    squared_error: float
    is_optimal: bool

def rank(tableaux: Tableaux, settings: _RankSettings, control: Control | None) -> _Ranking: ...
def ranking_posterior(
    tableaux: Tableaux, a_priori: list[tuple[int, int]], error_rate: float, control: Control | None
) -> list[_Hypothesis]: ...
def best_strata(
    tableaux: Tableaux, a_priori: list[tuple[int, int]], seed: int, control: Control | None
) -> _BestStrata: ...

_Listed: TypeAlias = tuple[Sequence[str], Sequence[int]]
"""Words, and their lines in a file."""

class _Class(TypedDict):
    values: list[tuple[int, bool]]
    is_complement: bool

class _Projection(TypedDict):
    values: list[tuple[int, bool]]

class _Ngram(TypedDict):
    tier: int
    terms: list[_Class | None]
    weight: float
    observed: float
    expected: float
    gain: float
    fitted: float

class _Phonotactics(TypedDict):
    tiers: list[_Projection]
    constraints: list[_Ngram]
    lengths: list[float]
    log_z: list[float]
    log_likelihood: float
    stopped: Literal["exhausted", "constraints", "size"]
    sigma: float

class _Scores(TypedDict):
    penalties: list[float]
    lengths: list[int]
    marks: list[list[tuple[int, tuple[int, float]]]]

class _LearnedChange(TypedDict):
    rule: str
    hits: float
    scope: float
    examples: list[int]

class _LearnedConstraint(TypedDict):
    rule: str
    weight: float
    edit: str | None
    importance: float
    hits: float
    scope: float

class _Alternations(TypedDict):
    changes: list[_LearnedChange]
    constraints: list[_LearnedConstraint]
    bases: int
    held_out: int
    accuracy: float | None
    sigma: float
    log_likelihood: float
    exceptions: list[tuple[int, float, int | None]]
    unaligned: list[int]
    candidates: int

def learn_alternations(
    chart: Grammar,
    inputs: _Listed,
    outputs: _Listed,
    counts: Sequence[float],
    settings: dict[str, object],
    control: Control | None,
) -> _Alternations: ...
def vowel_term(chart: Grammar) -> str | None: ...
def learn_phonotactics(
    chart: Grammar,
    words: _Listed,
    counts: Sequence[float],
    settings: dict[str, object],
    control: Control | None,
) -> _Phonotactics: ...
def natural_classes(chart: Grammar) -> list[tuple[list[tuple[int, bool]], list[int]]]: ...
def segment_words(
    grammar: Grammar, words: _Listed, control: Control | None, or_empty: bool = False
) -> list[str]: ...
def score_words(
    grammar: Grammar,
    weights: Sequence[float],
    words: _Listed,
    explain: bool,
    control: Control | None,
) -> _Scores: ...
def tabbed_marks(
    grammar: Grammar, words: _Listed, constraints: Sequence[int], control: Control | None
) -> list[str]: ...
def word_sums(
    grammar: Grammar, weights: Sequence[float], control: Control | None
) -> list[float]: ...
def sample_words(
    grammar: Grammar,
    weights: Sequence[float],
    count: int,
    lengths: tuple[int, int],
    seed: int,
    control: Control | None,
) -> list[str]: ...

@final
class Typology:
    def __new__(
        cls,
        tableaux: Tableaux,
        is_weighted: bool,
        a_priori: list[tuple[int, int]],
        merge_ties: bool,
        limit: int,
        control: Control | None,
    ) -> Typology: ...
    @staticmethod
    def serial(
        grammar: Grammar,
        inputs: Sequence[str],
        settings: tuple[bool, list[tuple[int, int]], bool, int],
        control: Control | None,
    ) -> tuple[Typology, Tableaux, int]:
        """With each input's derivations as its candidates, and how many sets of outputs differ."""
    def __len__(self) -> int: ...
    @property
    def contenders(self) -> list[list[int]]:
        """The parses of each winner that some language has."""
    @property
    def ties(self) -> list[list[int]]: ...
    @property
    def has_volumes(self) -> bool: ...
    def t_order(self, control: Control | None) -> list[tuple[int, int]] | None: ...
    def json(self, labels: list[str]) -> bytes:
        """The languages, given a label for each contender."""
    def protobuf(self, labels: list[str]) -> bytes: ...

class _Pass(TypedDict):
    trials: int
    errors: int
    constraints: int

class _NeighbourPoint(_Pass):
    penalties: list[float]

class _FromNeighbours(TypedDict):
    constraints: list[list[list[tuple[int, bool]]]]
    weights: list[float]
    curve: list[_NeighbourPoint]

class _Written(TypedDict):
    rule: str
    tier: str | None

class _FromTemplates(TypedDict):
    constraints: list[_Written]
    weights: list[float]
    passes: list[_Pass]

class _Perceived(TypedDict):
    hits: float
    false_alarms: float
    is_banned: bool

class _Evolved(TypedDict):
    trials: int | None
    constraints: list[list[int | None]]

def induce_from_neighbours(
    chart: Grammar,
    words: _Listed,
    counts: Sequence[float],
    tests: _Listed,
    settings: dict[str, object],
    control: Control | None,
) -> _FromNeighbours: ...
def induce_from_templates(
    grammar: Grammar, words: _Words, settings: dict[str, object], control: Control | None
) -> _FromTemplates: ...
def induce_from_confusion(
    contexts: list[list[dict[str, object]]], settings: dict[str, object], control: Control | None
) -> list[list[list[_Perceived]]]:
    """By run, then by context, then by sound."""

class _Assessed(TypedDict):
    values: list[str | None]
    effectiveness: float
    is_grounded: bool

class _TrainedNetwork(TypedDict):
    hidden: list[list[float]]
    output: list[float]
    scores: list[float]

def ground_constraints(
    cells: list[tuple[tuple[str, ...], float]], control: Control | None
) -> list[_Assessed]: ...
def evolve_constraints(
    legal: list[list[int]],
    illegal: list[list[int]],
    values: list[int],
    settings: dict[str, object],
    control: Control | None,
) -> list[_Evolved]: ...
def train_network(
    features: list[list[float]],
    roots: list[list[int]],
    tests: list[list[int]],
    settings: dict[str, object],
    control: Control | None,
) -> _TrainedNetwork: ...

@final
class Experiments:
    """Trials that fall at random on some items, and are answered by a grammar."""

    def __new__(cls, items: Tableaux, grammar: MaxEnt, control: Control | None) -> Experiments: ...
    def statistics(
        self, constraint: int, trials: int, runs: int, seed: int, control: Control | None
    ) -> list[float]:
        """For each run, the χ² of a likelihood-ratio test of the constraint."""

@final
class WugMaker:
    def __new__(
        cls, grammar: Grammar, design: dict[str, object], control: Control | None
    ) -> WugMaker: ...
    @property
    def warnings(self) -> list[str]: ...
    def batch(self, seed: int, number: int, control: Control | None) -> list[list[str]]:
        """By cell, its words."""

class _Rehearsal(TypedDict):
    checkpoints: list[int]
    items: int
    runs: int
    seed: int

class _Curves(TypedDict):
    adaptive: list[float]
    random: list[float]

@final
class Adviser:
    @staticmethod
    def for_weights(
        pool: Tableaux,
        weights: list[float],
        temperature: float,
        sigma: float,
        truth: list[float] | None,
        control: Control | None,
    ) -> Adviser: ...
    @staticmethod
    def for_rivals(predictions: list[Predictions], control: Control | None) -> Adviser: ...
    def next(
        self,
        responses: list[tuple[tuple[str, str], int]],
        seen: list[str],
        count: int,
        seed: int,
        control: Control | None,
    ) -> list[str]: ...
    def rehearse(self, plan: _Rehearsal, control: Control | None) -> _Curves: ...

@final
class Piece:
    """Neighbouring members of a JSON list or object, or records of a protobuf field."""

    start: int
    end: int
    members: int
    items: int
    """In JSON, its members and the items of the lists within them, apart from numbers."""
    value: int | None
    """Where the value starts, if the piece is one member that is larger than a piece may be."""

def check_json(text: bytes) -> None: ...
def json_pieces(text: bytes, start: int, size: int) -> list[Piece]:
    """The list or object that opens at `start` of checked JSON, in pieces of up to `size` bytes."""

def protobuf_pieces(
    wire: bytes, numbers: Sequence[int], size: int
) -> dict[int, tuple[bytes, list[Piece]]] | None:
    """Each of these fields' records, and their pieces. None if this is not protobuf."""
