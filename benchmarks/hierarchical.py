"""Hierarchical fits beside other programs, and the calibration of the default model.

`WUGD_TEST_DATA` names the folder of public data. The peers are used if they are installed: R's
lme4, ordinal and glmmTMB, and Python's glmm and NumPyro. Times are CPU seconds, with standard
errors and without reading the data. An argument chooses one part: laplace, nuts or calibration.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from time import process_time
from typing import Any
from unittest.mock import patch

import numpy as np
from wugd.operations.learning.hierarchical import estimate
from wugd.statistics.mcmc import diagnostics

from benchmarks import hierarchical_cases as cases
from benchmarks.timing import cpu_seconds, duration, print_header, print_row

HUNGARIAN = "baN + fL + nhfL + lfL + ffL + labF + corLF + sibF + CCF + CiCB"
ENGLISH = "regular ~ base * typicality + pre + rate + (1 | word) + "
FORMULAS = {
    "VerbAgg": "y ~ Anger + Male + Scold + Shout + Self + (1 | id) + (1 | item)",
    "Hungarian": f"y ~ 0 + {HUNGARIAN} + (1 | participant)",
    "Hungarian, ten slopes": f"y ~ 0 + {HUNGARIAN} + (0 + {HUNGARIAN} || participant)",
    "Corpus": "cbind(back, front) ~ knn * V + (1 + V | stem) + (1 | suffix)",
    "English": ENGLISH + "(1 + base | participant)",
    "English, uncorrelated": ENGLISH + "(1 + base || participant)",
    "Persian": "",
    "Polish": "factor(rating) ~ Sonority + Unattested + (1 | participant) + (1 | onset)",
}


def in_the_engine(case: cases.Case) -> float:
    """Packing the trials, the fit and its errors."""
    with patch.object(estimate, "by_laplace", wraps=estimate.by_laplace) as spy:
        case.fit()
    plan, settings, effect_sigma, _ = spy.call_args.args
    # From weights of 0, as the peers start, and not from the pooled fit.
    settings["start"] = [None] * len(settings["start"])
    return cpu_seconds(lambda: plan.core.fit(plan.terms(effect_sigma), settings, True, None), 9)


def in_r(package: str, call: str, case: cases.Case) -> float | None:
    if not shutil.which("Rscript"):
        return None
    script = f"""library({package}); d <- read.csv(file("stdin"))
        cat(sum(system.time(vcov({call}))[1:2]))"""
    table = case.frame.to_csv(index=False)
    done = subprocess.run(["Rscript", "-e", script], input=table, capture_output=True, text=True)
    return float(done.stdout) if done.returncode == 0 else None


def in_glmm(formula: str, case: cases.Case) -> float | None:
    if not find_spec("glmm"):
        return None
    import glmm

    try:
        return cpu_seconds(lambda: glmm.fit(case.frame, formula, "binomial"), 3)
    except ValueError:
        return None


def laplace(folder: Path) -> None:
    print_header(
        "Case",
        "glmer or clmm",
        "glmmTMB",
        "glmm",
        "wugd",
        "Against the first",
        "Against the fastest",
        "wugd.fit from CSV",
    )
    ratios = []
    for name, formula in FORMULAS.items():
        case, peers = cases.CASES[name](folder), [None] * 3
        if name == "Polish":
            peers[0] = in_r("ordinal", f"clmm({formula}, data = d)", case)
        elif formula:
            arguments = f"({formula}, data = d, family = binomial)"
            peers = [
                in_r("lme4", f"glmer{arguments}", case),
                in_r("glmmTMB", f"glmmTMB{arguments}", case),
                in_glmm(formula, case),
            ]
        ours, fastest = in_the_engine(case), min(filter(None, peers), default=None)
        ratios += [peers[0] / ours] if peers[0] else []
        against = (f"{it / ours:,.0f}×" if it else "" for it in (peers[0], fastest))
        times = (duration(it) if it else "" for it in (*peers, ours))
        print_row([name, *times, *against, duration(cpu_seconds(case.fit, 3))])
    large = cases.simulated(0, 500, 200, slope="participant=Faith,Null", intercept="item")
    whole = duration(cpu_seconds(large.fit, 3))
    print_row(["500 people × 200 items", "", "", "", duration(in_the_engine(large)), "", "", whole])
    if ratios:
        print(f"\nGeometric mean against glmer and clmm: {geometric_mean(ratios):,.0f}×\n")


def in_numpyro(name: str, case: cases.Case) -> tuple[float, np.ndarray]:
    """The seconds without compiling, and the draws of the weights and SDs."""
    import jax
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions, infer

    numpyro.enable_x64()
    d = case.frame

    def deviations(column: str, sds: Any) -> Any:
        levels, names = d[column].factorize()
        shape = (len(names), len(sds))
        return (numpyro.sample(column, distributions.Normal().expand(shape)) * sds)[levels]

    def model() -> None:
        w = numpyro.sample("w", distributions.Normal(0, 5).expand([6 if name == "VerbAgg" else 5]))
        sd = numpyro.sample(
            "sd", distributions.HalfNormal(2).expand([2 if name == "VerbAgg" else 3])
        )
        if name == "VerbAgg":
            x = d[["Anger", "Male", "Scold", "Shout", "Self"]].to_numpy()
            lead = w[0] + x @ w[1:] + (deviations("id", sd[:1]) + deviations("item", sd[1:]))[:, 0]
            numpyro.sample("y", distributions.Bernoulli(logits=lead), obs=d.y.to_numpy())
            return
        own = deviations("participant", sd[:2])
        dep = w[0] + w[4] * d.dominance.to_numpy() + own[:, 0] + deviations("word", sd[2:])[:, 0]
        initial = dep + w[2] * d.contact.to_numpy()
        medial = dep + w[1] + own[:, 1] + w[3] * d.s_initial.to_numpy()
        chosen = d.choice.map({"none": 0, "initial": 1, "medial": 2}).to_numpy()
        harmonies = -jnp.stack([0 * dep, initial, medial], axis=1)
        numpyro.sample("y", distributions.Categorical(logits=harmonies), obs=chosen)

    def chain(key: Any) -> Any:
        sampler = infer.MCMC(
            infer.NUTS(model), num_warmup=1000, num_samples=1000, progress_bar=False
        )
        sampler.run(key)
        return jnp.hstack([sampler.get_samples()[it] for it in ("w", "sd")])

    compiled, start = jax.jit(chain).lower(jax.random.key(0)).compile(), process_time()
    draws = np.array([compiled(jax.random.key(seed)) for seed in range(2)])
    return process_time() - start, draws


def nuts(folder: Path) -> None:
    print_header(
        "Case",
        "NumPyro",
        "wugd",
        "Ratio",
        "wugd's time",
        "Largest difference of means, in Monte Carlo errors",
    )
    for name, case in {
        "VerbAgg": cases.verbagg(folder, centred=True),
        "Persian": cases.persian(folder, correlated=False),
    }.items():
        start = process_time()
        ours = list(case.fit(bayes=True).posterior.parameters.values())
        seconds = process_time() - start
        rate = min(it.ess_bulk for it in ours) / seconds
        if not find_spec("numpyro"):
            print_row([name, "", f"{rate:,.0f}", "", duration(seconds), ""])
            continue
        their_seconds, draws = in_numpyro(name, case)
        sizes = [diagnostics(draws[:, :, k]).ess_bulk for k in range(len(ours))]
        gaps = (
            abs(it.mean - mean) / it.sd / (1 / it.ess_bulk + 1 / size) ** 0.5
            for it, mean, size in zip(ours, draws.mean(axis=(0, 1)), sizes, strict=True)
        )
        theirs = min(sizes) / their_seconds
        print_row(
            [
                name,
                f"{theirs:.1f}",
                f"{rate:,.0f}",
                f"{rate / theirs:.0f}×",
                duration(seconds),
                f"{max(gaps):.1f}",
            ]
        )
    print()


def calibration(_: Path, runs: int = 1000) -> None:
    print_header(
        "Model",
        "False positives",
        "Coverage of 0",
        "Coverage of 1",
        "Mean estimate of 1",
        "Without errors",
    )
    models = {"--independent": {"independent": True}, "The default": {}}
    totals = np.zeros((len(models), 5))
    for case in map(cases.simulated, range(runs)):
        for row, options in zip(totals, models.values(), strict=True):
            fit = case.fit(**options)
            if len(fit.intervals) < 3:
                row[4] += 1
                continue
            null, real, test = fit.intervals["Null"], fit.intervals["Real"], fit.wald["Null"]
            row += [
                test.z > 0 and test.p < 0.1,
                null.low < 0 < null.high,
                real.low < 1 < real.high,
                fit.weights["Real"],
                0,
            ]
    for name, row in zip(models, totals, strict=True):
        print_row(
            [name, *(f"{it / runs:.1%}" for it in row[:3]), f"{row[3] / runs:.2f}", int(row[4])]
        )


if __name__ == "__main__":
    data = os.environ.get("WUGD_TEST_DATA")
    for part in (laplace, nuts, calibration):
        if part.__name__ in sys.argv[1:] or (not sys.argv[1:] and (data or part is calibration)):
            part(Path(data or ""))
