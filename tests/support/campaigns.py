"""Campaign files and models for the tests of `learn`."""

import numpy as np

from firedamp.active_learning.config import build_campaign_config
from firedamp.active_learning.settings import CampaignSettings
from firedamp.potential.model import Model
from firedamp.utils.toml_config import read_toml

SYSTEM = '[[system]]\nmixture = "6 H2 + 3 O2"\ntemperature = 4000\n'


TINY_CAMPAIGN = f"""workers = 2
{SYSTEM}
[sampling]
time = "0.2ps"
[selection]
labels = 30
max_atoms = 4
[pretraining]
rounds = 1
labels = 200
steps = 300
[training]
committee = 2
retraining_steps = 100
[exploration]
time = "0.4ps"
labels = 10
[check]
time = "0.1ps"
labels = 5
[budget]
labels = 45
"""


def write_campaign(directory, text):
    (directory / "campaign.toml").write_text(text, encoding="utf-8")
    return directory / "campaign.toml"


def load_config(path):
    return build_campaign_config(
        read_toml(path, CampaignSettings), path.parent, path.parent / "out"
    )


def add_hole(model):
    """Return a committee whose members all have an attractive core between any two atoms."""
    table = model.members[0]["table"].copy()
    pair_term = table[..., model.card.architecture.channels[0]]
    pair_term[:] = np.minimum(pair_term, 0) - np.geomspace(300, 1e-4, table.shape[1])
    return Model(model.card, (model.members[0] | {"table": table},) * 2)
