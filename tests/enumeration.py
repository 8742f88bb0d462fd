"""Candidates and their marks, straight from the definitions, for words of a few segments."""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise, permutations, product

VOWELS, VOICED = "ai", "dnai"
CHANGES = {"t": "d", "d": "t"}
SONORITY = {"t": 0, "d": 0, "n": 1, "a": 4, "i": 4}


@dataclass(frozen=True)
class Source:
    letter: str
    position: int
    morpheme: int
    is_affix: bool


@dataclass(frozen=True)
class Output:
    letter: str
    sources: tuple[Source, ...] = ()
    went_right: bool = False


@dataclass(frozen=True)
class Syllable:
    onset: tuple[int, ...]
    nucleus: int
    coda: tuple[int, ...]
    stress: str = ""
    is_heavy: bool = False

    @property
    def span(self):
        return (*self.onset, self.nucleus, *self.coda)


@dataclass(frozen=True)
class Parse:
    sources: tuple[Source, ...]
    outputs: tuple[Output, ...]
    syllables: tuple[Syllable, ...] = ()
    feet: tuple[range, ...] = ()


def read(word):
    morphemes = [(it.removesuffix("<af>"), it.endswith("<af>")) for it in word.split("+")]
    letters = [(c, m, is_affix) for m, (text, is_affix) in enumerate(morphemes) for c in text]
    return tuple(Source(c, at, m, is_affix) for at, (c, m, is_affix) in enumerate(letters))


def placements(sources):
    affix, host = (tuple(it for it in sources if it.is_affix == flag) for flag in (True, False))
    return [host[:gap] + affix + host[gap:] for gap in range(len(host) + 1)]


def edited(rest, keys, budget):
    """Every output with its correspondence. The caller drops the repeats."""
    ways = [((Output("a"),), 0, 1)] if "insert" in keys else []
    if not rest:
        yield ()
    else:
        first, *later = rest
        ways.append(((Output(first.letter, (first,)),), 1, 0))
        if "delete" in keys:
            ways.append(((), 1, 1))
        if "split" in keys:
            ways.append(((Output(first.letter, (first,)),) * 2, 1, 1))
        for second in later[:1]:
            if "swap" in keys:
                pair = Output(second.letter, (second,)), Output(first.letter, (first,), True)
                ways.append((pair, 2, 1))
            if "merge" in keys:
                ways += [((Output(it.letter, (first, second)),), 2, 1) for it in (first, second)]
    for outputs, taken, cost in ways:
        for changed in product(*(changes(it, keys) for it in outputs)):
            left = budget - cost - sum(a != b for a, b in zip(outputs, changed, strict=True))
            if left >= 0:
                yield from (changed + more for more in edited(rest[taken:], keys, left))


def changes(output, keys):
    targets = CHANGES.get(output.letter, "") if "change" in keys and output.sources else ""
    return [output, *(replace(output, letter=it) for it in targets)]


def syllabified(letters, most, start=0):
    """Every division into syllables with at most so many segments in each margin."""
    if start == len(letters):
        yield ()
    for onset, coda in product(range(most + 1), repeat=2):
        nucleus, end = start + onset, start + onset + 1 + coda
        shape = "".join("V" if it in VOWELS else "C" for it in letters[start:end])
        if shape == "C" * onset + "V" + "C" * coda:
            margins = tuple(range(start, nucleus)), tuple(range(nucleus + 1, end))
            first = Syllable(margins[0], nucleus, margins[1], is_heavy=coda > 0)
            yield from ((first, *more) for more in syllabified(letters, most, end))


def footed(count, start=0):
    """Every row of feet, each with its head."""
    if start == count:
        yield ()
        return
    yield from footed(count, start + 1)
    for end in range(start + 1, min(start + 2, count) + 1):
        for head in range(start, end):
            yield from (((range(start, end), head), *more) for more in footed(count, end))


def stressed(parse):
    for feet in footed(len(parse.syllables)):
        for _, main in feet:
            signs = {head: "ˈ" if head == main else "ˌ" for _, head in feet}
            syllables = (
                replace(it, stress=signs.get(at, "")) for at, it in enumerate(parse.syllables)
            )
            yield replace(parse, syllables=tuple(syllables), feet=tuple(foot for foot, _ in feet))


def parses(word, keys):
    sources = read(word)
    orders = placements(sources) if "move" in keys else [sources]
    for outputs in {it for order in orders for it in edited(order, keys, keys.get("edits", 0))}:
        bare = Parse(sources, outputs)
        if "syllables" not in keys:
            yield bare
            continue
        for syllables in syllabified(
            [it.letter for it in outputs], keys["syllables"].count("?") // 2
        ):
            parse = replace(bare, syllables=syllables)
            yield from stressed(parse) if "feet" in keys else [parse]


def spelled(parse):
    letters = [it.letter for it in parse.outputs]
    syllables = (it.stress + "".join(letters[at] for at in it.span) for it in parse.syllables)
    return ".".join(syllables) or "".join(letters) or "∅"


def places(parse, morpheme):
    has_it = (any(it.morpheme == morpheme for it in output.sources) for output in parse.outputs)
    return [at for at, found in enumerate(has_it) if found]


def lost(parse):
    return [it for it in parse.sources if all(it not in output.sources for output in parse.outputs)]


def contiguity(parse):
    kept = [it for it in parse.sources if it not in lost(parse)]
    gaps = sum(
        any(
            a.position < it.position < b.position and a.morpheme == b.morpheme == it.morpheme
            for a, b in combinations(kept, 2)
        )
        for it in lost(parse)
    )
    spans = [own for it in {it.morpheme for it in kept} if (own := places(parse, it))]
    inside = (
        any(own[0] < at < own[-1] and at not in own for own in spans)
        for at in range(len(parse.outputs))
    )
    return gaps + sum(inside)


def affixes(parse):
    morphemes = {it.morpheme for it in parse.sources if it.is_affix}
    return [own for it in morphemes if (own := places(parse, it))]


def unfaithful(parse, counts=lambda source: True):
    pairs = ((it, output) for output in parse.outputs for it in output.sources if counts(it))
    return sum((it.letter in VOICED) != (output.letter in VOICED) for it, output in pairs)


def neighbours(parse):
    return pairwise(it.letter for it in parse.outputs)


def rise(parse, a, b):
    return SONORITY[parse.outputs[b].letter] - SONORITY[parse.outputs[a].letter]


def main_foot(parse):
    return next(it for it in parse.feet if any(parse.syllables[at].stress == "ˈ" for at in it))


ON_SEGMENTS = {
    "Max": lambda p: len(lost(p)),
    "Dep": lambda p: sum(not it.sources for it in p.outputs),
    "Ident[voice]": unfaithful,
    "Ident[voice] af": lambda p: unfaithful(p, lambda source: source.is_affix),
    "Linearity": lambda p: sum(it.went_right for it in p.outputs),
    "Linearity V": lambda p: sum(it.went_right and it.letter in VOWELS for it in p.outputs),
    "Uniformity": lambda p: sum(len(it.sources) > 1 for it in p.outputs),
    "Uniformity af": lambda p: sum(
        len(it.sources) > 1 and any(s.is_affix for s in it.sources) for it in p.outputs
    ),
    "Integrity": lambda p: sum(a.sources == b.sources != () for a, b in pairwise(p.outputs)),
    "Contiguity": contiguity,
    "Anchor-L": lambda p: not p.outputs or p.sources[0] not in p.outputs[0].sources,
    "Anchor-R": lambda p: not p.outputs or p.sources[-1] not in p.outputs[-1].sources,
    "Align(af, L, Word, L)": lambda p: sum(it[0] for it in affixes(p)),
    "Align(af, R, Word, R)": lambda p: sum(len(p.outputs) - 1 - it[-1] for it in affixes(p)),
    "Align(af, R, Word, L)": lambda p: sum(it[-1] + 1 for it in affixes(p)),
    "Align(Word, L, V, L)": lambda p: any(it.letter not in VOWELS for it in p.outputs[:1]),
    "Align(n, L, V, R)": lambda p: sum(
        b == "n" and a not in VOWELS for a, b in pairwise(["#", *(it.letter for it in p.outputs)])
    ),
    "Agree[voice] [-son]": lambda p: sum(it in permutations("td") for it in neighbours(p)),
    "OCP[place] C": lambda p: sum(a in "tdn" and b in "tdn" for a, b in neighbours(p)),
    "*Hiatus": lambda p: sum(a in VOWELS and b in VOWELS for a, b in neighbours(p)),
}
ON_SYLLABLES = {
    "Onset": lambda p: sum(not it.onset for it in p.syllables),
    "NoCoda": lambda p: sum(bool(it.coda) for it in p.syllables),
    "*Complex": lambda p: sum((len(it.onset) > 1) + (len(it.coda) > 1) for it in p.syllables),
    "SonSeq": lambda p: sum(
        sum(rise(p, a, b) <= 0 for a, b in pairwise(it.onset))
        + sum(rise(p, a, b) >= 0 for a, b in pairwise(it.coda))
        for it in p.syllables
    ),
    "SyllableContact": lambda p: sum(
        rise(p, a.coda[-1], b.onset[0]) > 0 for a, b in pairwise(p.syllables) if a.coda and b.onset
    ),
    "*[σ +heavy]": lambda p: sum(it.is_heavy for it in p.syllables),
    "Align(σ, L, Word, L)": lambda p: sum(it.span[0] for it in p.syllables),
    "Align(af, R, σ, R)": lambda p: sum(
        all(it[-1] != s.span[-1] for s in p.syllables) for it in affixes(p)
    ),
    "Align(af, R, σ, L)": lambda p: sum(
        all(it[-1] + 1 != s.span[0] for s in p.syllables) for it in affixes(p)
    ),
}
ON_FEET = {
    "Parse": lambda p: len(p.syllables) - sum(map(len, p.feet)),
    "FtBin": lambda p: sum(len(it) == 1 and not p.syllables[it[0]].is_heavy for it in p.feet),
    "Trochee": lambda p: sum(not p.syllables[it[0]].stress for it in p.feet),
    "Iamb": lambda p: sum(not p.syllables[it[-1]].stress for it in p.feet),
    "WSP": lambda p: sum(it.is_heavy and not it.stress for it in p.syllables),
    "*Clash": lambda p: sum(bool(a.stress and b.stress) for a, b in pairwise(p.syllables)),
    "NonFinality": lambda p: p.feet[-1].stop == len(p.syllables),
    "AllFeetLeft": lambda p: sum(it.start for it in p.feet),
    "AllFeetRight": lambda p: sum(len(p.syllables) - it.stop for it in p.feet),
    "MainLeft": lambda p: main_foot(p).start,
    "MainRight": lambda p: len(p.syllables) - main_foot(p).stop,
    "Align(Word, L, Foot, L)": lambda p: p.feet[0].start > 0,
}
