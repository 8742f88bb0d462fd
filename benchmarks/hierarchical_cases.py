"""Published mixed models as tableaux with tables of trials, and a simulated experiment.

A logistic regression becomes tableaux by giving its predictors as marks to the answer "no".
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import wugd


@dataclass
class Case:
    tableaux: wugd.Source
    trials: wugd.Source
    options: dict[str, Any]
    frame: pd.DataFrame
    """The same data, for other programs."""

    def fit(self, **more: Any) -> Any:
        options = {"allow_negative": True} | self.options | more
        return wugd.fit(self.tableaux, choices=self.trials, **options)


def case(
    frame: pd.DataFrame,
    marks: Mapping[str, Mapping[str, Any]],
    trials: Mapping[str, Any],
    **options: Any,
) -> Case:
    """`marks` has each candidate's, by constraint, as a column of the frame or one number."""
    names = list(dict.fromkeys(name for own in marks.values() for name in own))
    columns = [
        np.broadcast_to(own.get(it, 0), len(frame)) for own in marks.values() for it in names
    ]
    patterns, inputs = np.unique(np.array(columns, float).T, axis=0, return_inverse=True)
    tableaux = pd.DataFrame(patterns.reshape(-1, len(names)), columns=names)
    tableaux.insert(0, "input", np.repeat([f"t{k}" for k in range(len(patterns))], len(marks)))
    tableaux.insert(1, "output", [*marks] * len(patterns))
    tableaux.insert(2, "frequency", 1)
    table = pd.DataFrame(
        {"input": [f"t{k}" for k in inputs], **{k: np.asarray(it) for k, it in trials.items()}}
    )
    sources = (wugd.Source(it.to_csv(index=False), "trials.csv") for it in (tableaux, table))
    return Case(*sources, options, frame)


def _read(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(folder / "hierarchical" / f"{name}.csv")


def _counted(frame: pd.DataFrame, **counts: pd.Series) -> pd.DataFrame:
    parts = (frame.assign(choice=choice, count=own) for choice, own in counts.items())
    return pd.concat(parts, ignore_index=True)


def cbpp(folder: Path) -> Case:
    herds = _read(folder, "cbpp")
    d = _counted(herds, yes=herds.incidence, no=herds["size"] - herds.incidence)
    marks = {"Constant": 1} | {f"Period{k}": d.period == k for k in (2, 3, 4)}
    return case(d, {"yes": {}, "no": marks}, d[["choice", "count", "herd"]], intercept="herd")


def verbagg(folder: Path, centred: bool = False) -> Case:
    d = _read(folder, "VerbAgg")
    marks = {"Anger": d.Anger, "Male": d.Gender == "M", "Scold": d.btype == "scold"}
    marks |= {"Shout": d.btype == "shout", "Self": d.situ == "self"}
    marks = {name: it - centred * it.mean() for name, it in marks.items()}
    d = d.assign(y=(d.r2 == "Y") * 1, **marks)
    trials = {"choice": d.r2, "id": d.id, "item": d["item"]}
    return case(d, {"Y": {}, "N": {"Constant": 1} | marks}, trials, intercept=["id", "item"])


def hungarian(folder: Path, **options: Any) -> Case:
    d = pd.read_csv(folder / "hungarian/kuzum99__HayesZurawSiptarLonde_webSurveyData.tsv", sep="\t")
    tableaux = wugd.read_tableaux(folder / "hungarian/connormayer__sample_hu_wug.txt")
    rows = tableaux.violations.reshape(len(d), 2, -1)
    assert all(form.endswith("nak") for form in tableaux.outputs[::2])
    nak, nek = (dict(zip(tableaux.short_names, rows[:, k].T, strict=True)) for k in (0, 1))
    d = d[["participant", "stem"]].assign(
        y=(d.option_chosen == "nak") * 1, **{name: nek[name] - nak[name] for name in nak}
    )
    trials = {"choice": np.where(d.y, "nak", "nek"), "participant": d.participant, "item": d.stem}
    return case(d, {"nak": nak, "nek": nek}, trials, **options or {"intercept": "participant"})


def corpus(folder: Path) -> Case:
    pairs = _read(folder, "hungarian-web-counts")
    pairs["V"] = (pairs.suffix_initial == "V") * 1
    d = _counted(pairs, back=pairs.back, front=pairs.front)
    found = case(
        d,
        {"back": {}, "front": {"Back": 1, "BackV": d.V}},
        d[["choice", "count", "stem", "suffix", "knn"]],
        slope="stem",
        correlated="stem",
        intercept="suffix",
        covariate="knn",
        reference="knn=0",
    )
    found.frame = pairs
    return found


def english(folder: Path, correlated: bool = True) -> Case:
    d = _read(folder, "english-past")
    return case(
        d,
        {"regular": {}, "irregular": {"Regular": 1, "Analogy": d.base}},
        d[["participant", "word", "pre", "rate", "typicality"]].assign(
            choice=np.where(d.regular, "regular", "irregular")
        ),
        slope="participant",
        correlated=["participant"] * correlated,
        intercept="word",
        covariate=["Regular=pre", "Regular=rate", "typicality"],
        reference="pre=0",
    )


def persian(folder: Path, correlated: bool = True) -> Case:
    d = _read(folder, "persian")
    d["contact"] = ~d.onset.isin(["sp", "st", "sk"])
    marks = {
        "none": {"Dep": 0, "Contiguity": 0},
        "initial": {"Dep": 1, "Contact": d.contact},
        "medial": {"Dep": 1, "Contiguity": 1, "ContiguityS": d.s_initial},
    }
    return case(
        d,
        marks,
        d[["choice", "participant", "word", "dominance"]],
        slope=["participant=Dep,Contiguity", "word=Dep"],
        correlated=["participant"] * correlated,
        covariate="Dep=dominance",
        reference="dominance=0",
    )


def _rated(d: pd.DataFrame, marks: Mapping[str, Any], *groups: str) -> Case:
    trials = d[["rating", *groups]].assign(output="form")
    return case(d, {"form": marks}, trials, rating="rating", intercept=list(groups))


def wine(folder: Path) -> Case:
    d = _read(folder, "wine")
    return _rated(d, {"Cold": d.temp == "cold", "NoContact": d.contact == "no"}, "judge")


def soup(folder: Path) -> Case:
    d = _read(folder, "soup")
    d = d.assign(rating=d.SURENESS, pair=d.RESP.astype(str) + d.PROD)
    return _rated(d, {"Reference": d.PROD == "Ref"}, "RESP", "pair")


def polish(folder: Path) -> Case:
    d = _read(folder, "polish-ratings")
    d = d.assign(Sonority=2 - d.ssp, Unattested=(d.attest == -1) * 1)
    return _rated(d, d[["Sonority", "Unattested"]], "participant", "onset")


def simulated(
    seed: int, people: int = 40, items: int = 40, item_sd: float = 0.5, **options: Any
) -> Case:
    """Faith has the weight 0.5, Real 1 and Null 0. Faith and Null vary by participant, with the
    SDs 1 and 0.5, and Faith by item."""
    random = np.random.default_rng([2027, seed])
    p, i = np.repeat(np.arange(people), items), np.tile(np.arange(items), people)
    faith = 0.5 + random.standard_normal(people)[p] + item_sd * random.standard_normal(items)[i]
    lead = -faith + i % 2 + 0.5 * random.standard_normal(people)[p] * (i // 2 % 2)
    first = random.random(len(p)) < 1 / (1 + np.exp(-lead))
    d = pd.DataFrame(
        {"participant": p, "item": i, "y": first * 1, "Real": i % 2, "Null": i // 2 % 2}
    )
    trials = d[["participant", "item"]].assign(choice=np.where(first, "first", "second"))
    return case(d, {"first": {"Faith": 1}, "second": d[["Real", "Null"]]}, trials, **options)


CASES: dict[str, Callable[[Path], Case]] = {
    "cbpp": cbpp,
    "VerbAgg": verbagg,
    "Hungarian": hungarian,
    "Hungarian, ten slopes": lambda folder: hungarian(folder, slope="participant", sd_sigma=2),
    "Corpus": corpus,
    "English": english,
    "English, uncorrelated": lambda folder: english(folder, correlated=False),
    "Persian": persian,
    "wine": wine,
    "soup": soup,
    "Polish": polish,
}
