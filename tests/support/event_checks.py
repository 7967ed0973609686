"""Invariants of an analysis's tables."""

import csv
import json
from collections import Counter

from ase import Atoms

from support.synthetic import split_equation


def read_table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def assert_events_are_consistent(directory):
    """Assert from the files that every event balances and that replaying them gives every row."""
    summary = json.loads((directory / "summary.json").read_text())
    compositions = {
        name: Counter(Atoms(s["formula"]).symbols) for name, s in summary["species"].items()
    }
    events, rows = read_table(directory / "events.csv"), read_table(directory / "species.csv")
    counts = Counter(summary["initial"])
    assert sum(n * compositions[name].total() for name, n in counts.items()) == summary["atoms"]
    assert Counter(event["equation"] for event in events) == {
        row["equation"]: int(row["count"]) for row in read_table(directory / "reactions.csv")
    }
    for row in rows:
        time = float(row.pop("time_ps"))
        while events and float(events[0]["time_ps"]) <= time:
            reactants, products = split_equation(events.pop(0)["equation"])
            before, after = (
                sum(map(compositions.get, side), Counter()) for side in (reactants, products)
            )
            assert before == after
            assert sorted(reactants) != sorted(products)
            counts.subtract(reactants)
            assert min(counts.values()) >= 0
            counts.update(products)
        assert +counts == {name: int(n) for name, n in row.items() if n != "0"}
    assert not events
    assert +counts == summary["final"]
