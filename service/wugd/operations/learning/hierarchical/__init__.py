"""Hierarchical MaxEnt: random effects, covariates, ratings and the Bayesian fit.

A request's `options` and its table of `trials` give a `structure`, which `estimate` fits.
Only `options`, `results` and `presenting` are loaded for a plain fit, which needs no NumPy.
"""
