"""Generators of geometries to label, by the campaign's method or by the teacher.

A source is a function `(SourceInputs, count, rng) -> list[Atoms]`, which returns up to `count`
clusters. `registry` lists them. To add one, give it a row there and a key in `SourcesTable`.
"""
