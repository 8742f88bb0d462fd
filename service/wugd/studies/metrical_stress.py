"""Learning stress when feet cannot be heard, on the 124 languages of Tesar and Smolensky (2000).

Each language has 62 words of two to seven syllables. MaxEnt sums over the parses of each observed
form, and a language is learned if every form gets a probability above 0.9. The recorded result is
Prickett and Pater's, without restarts; from the same start, wugd learns a few languages fewer.
"""

import csv
from collections.abc import Iterator
from itertools import product

import wugd
from wugd import plots
from wugd.errors import InvalidInput
from wugd.formats import Source
from wugd.plots import Picture
from wugd.studies import Figure, Setting, exactly

LANGUAGES = "hidden-structure/blprickett__ts_languages.tsv"
INPUTS = [" ".join(word) for length in range(2, 6) for word in product("LH", repeat=length)]
INPUTS += [" ".join("L" * length) for length in (6, 7)]
LEARNED = 0.9
RESTARTS = 100


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    tableaux = wugd.tableau("metrical-stress", INPUTS)
    yield exactly("Overt forms of the 62 inputs", len(tableaux.outputs), 3824, published=3824)
    yield exactly("Their parses", f"{tableaux.candidate_count:,}", "15,344", published="15,344")
    if source := setting.file(LANGUAGES, "Learning the 124 languages"):
        yield from _learning(_read_tesar_smolensky(source), setting)


def _learning(
    languages: dict[str, list[dict[str, str]]], setting: Setting
) -> Iterator[Figure | Picture]:
    least, starts = {}, []
    for name, words in languages.items():
        fit = wugd.fit(
            {"words": words, "name": f"language {name}"},
            "metrical-stress",
            start=1,
            restarts=RESTARTS,
            seed=setting.seed,
            control=setting.control,
        )
        found = wugd.predict(fit, [word["input"] for word in words]).predictions
        pairs = zip(found, words, strict=True)
        least[name] = min(it.probabilities.get(word["output"], 0) for it, word in pairs)
        starts.append(len(fit.objectives))
    failed = [name for name, probability in least.items() if probability <= LEARNED]
    note = f"not learned: {', '.join(failed)}" if failed else None
    name = f"Languages learned, with up to {RESTARTS} restarts"
    yield exactly(name, len(least) - len(failed), 124, note=note)
    yield Figure(name="Languages learned from weights of 1", value=starts.count(1), published=115)
    yield Figure(name="Most starts that a language took", value=max(starts))
    yield Figure(name="Least probability of any form", value=min(least.values()))
    yield plots.histogram(starts, title="Starts needed", x_label="Starts", y_label="Languages")


def _read_tesar_smolensky(source: Source) -> dict[str, list[dict[str, str]]]:
    """Each language's words, from rows of `language`, `input` and `output`."""
    languages: dict[str, list[dict[str, str]]] = {}
    rows = list(csv.reader(source.text().strip().splitlines(), delimiter="\t"))
    if len(rows) < 2 or rows[0] != ["language", "input", "output"] or {*map(len, rows)} != {3}:
        raise InvalidInput(f"{source.name}: expected three columns: language, input and output")
    for language, word, form in rows[1:]:
        observed = {"input": word.strip("[]"), "output": form.strip("[]")}
        languages.setdefault(language, []).append(observed)
    return languages
