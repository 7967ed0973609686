"""Reading and validating campaign files."""

import re

import pytest

import firedamp
from firedamp import InputError
from firedamp.active_learning.sampling import TrajectorySampler
from firedamp.active_learning.settings import CampaignSettings
from firedamp.chemistry.mixtures import make_mixture, serialize_mixture
from firedamp.utils.toml_config import read_toml
from support.campaigns import SYSTEM, TINY_CAMPAIGN, load_config, write_campaign
from support.common import ROOT

TEACHER = f"[distillation.teacher]\nstart = '{ROOT / 'data/teacher.npz'}'\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SYSTEM + "[budget]\nlables = 5", "no key budget.lables. Did you mean labels?"),
        (SYSTEM + "[explorations]\nlabels = 5", "Did you mean exploration?"),
        (SYSTEM.replace("mixture", "Mixtrue"), "Did you mean mixture?"),
        (SYSTEM + "committee = 4", "Did you mean training.committee?"),
        (SYSTEM + "[exploration]\ntime = 10", "needs a unit"),
        (SYSTEM + "[exploration]\nwindow = [1.0, 0.5]", "must rise"),
        (SYSTEM + "[training]\ncommittee = 1", "training.committee cannot be 1"),
        (SYSTEM + "[budget]\nlabels = 50", "must exceed check.labels"),
        (SYSTEM + "[labelling]\nbasis = “6-31G”", "straight quotes"),
        (SYSTEM + "density =\xa00.3", r"in 'density =\xa00.3'"),
        (SYSTEM + '[labelling]\nbasis = "def2-nothing"', "no basis set"),
        (SYSTEM + '[start]\nlabels = "lost.extxyz"', "There is no file"),
        (SYSTEM + '[sampling]\nmethod = "none"', "give sampling.trajectories"),
        (SYSTEM + "density = 30", "Lower density"),
        (SYSTEM.replace("H2", "C2H6O"), "ethanol"),
        (SYSTEM.replace("H2", "propane") + "[selection]\nmax_atoms = 10", "at least 11"),
        ("seed = 1", "system is missing"),
        (SYSTEM + '[selection]\nheld_out = "butane"', "a chemical formula, such as C4H10"),
        (SYSTEM + "[generation]\ncollisions = 0.7", "less than 1, not 1.05"),
        (SYSTEM + "[distillation]\nlayers = 3", "Did you mean distillation.teacher.layers?"),
        (SYSTEM + "[distillation.teacher]\nsteps = 0", "start must name a teacher"),
        (SYSTEM + '[distillation.teacher]\nstart = "lost.npz"', "There is no teacher file"),
        (SYSTEM + '[distillation]\nmodel = "lost.npz"', "There is no model file"),
        (SYSTEM + TEACHER + "layers = 3", "teacher.npz has 2"),
        (SYSTEM.replace("H2", "NH3") + TEACHER + "steps = 0", "and the campaign H, N, O"),
    ],
)
def test_invalid_settings_are_rejected_before_any_work(text, cause, tmp_path):
    with pytest.raises(InputError, match=re.escape(cause)):
        firedamp.learn(write_campaign(tmp_path, text))
    assert [path.name for path in tmp_path.iterdir()] == ["campaign.toml"]


def test_initial_labels_of_another_level_are_rejected(tmp_path):
    head = "1\nProperties=species:S:1:pos:R:3:forces:R:3 energy=-13.6 level=PBE\n"
    (tmp_path / "start.extxyz").write_text(head + "H 0 0 0 0 0 0\n")
    with pytest.raises(InputError, match="are of PBE, but the campaign labels by MN15"):
        load_config(write_campaign(tmp_path, SYSTEM + '[start]\nlabels = "start.extxyz"'))


def test_bom_crlf_and_letter_case_do_not_change_settings(tmp_path):
    edited = "\ufeff" + (TINY_CAMPAIGN + '[labelling]\nbackend = "PySCF"').replace("\n", " \r\n")
    clean = read_toml(write_campaign(tmp_path, TINY_CAMPAIGN), CampaignSettings)
    result = read_toml(
        write_campaign(tmp_path, edited.replace("0.4ps", "400 FS")), CampaignSettings
    )
    assert result.model_dump() == clean.model_dump()


def test_unrelated_output_directory_is_not_modified(tmp_path):
    (tmp_path / "campaign").mkdir()
    (tmp_path / "campaign/model.npz").write_text("mine")
    with pytest.raises(InputError, match="is not a campaign"):
        firedamp.learn(write_campaign(tmp_path, SYSTEM))
    assert (tmp_path / "campaign/model.npz").read_text() == "mine"


@pytest.mark.parametrize("name", ["paper", "ammonia"])
def test_example_campaigns_are_valid(name):
    assert load_config(ROOT / "examples" / f"{name}.toml").runs


def test_default_max_atoms_fits_fuel_and_partner(tmp_path):
    assert load_config(write_campaign(tmp_path, SYSTEM)).max_atoms == 10
    assert load_config(write_campaign(tmp_path, SYSTEM.replace("H2", "propane"))).max_atoms == 14


def test_check_mixture_survives_serialization():
    mixture = make_mixture("2 NH3 + 3 CH4 + 4 H2O + 5 CH3OH + 6 CO + 7 H2S + 8 H + 9 O2 + 1 Ar")
    assert make_mixture(serialize_mixture(mixture)) == mixture


def test_start_model_that_lacks_an_element_gives_only_weights(tmp_path):
    text = SYSTEM.replace("H2", "H2S") + '[start]\nmodel = "cho"'
    config = load_config(write_campaign(tmp_path, text))
    assert config.card.elements == ("Ar", "C", "H", "O", "S")
    assert config.initial_weights.card.elements == ("Ar", "C", "H", "O")
    assert config.initial_model is None
    assert TrajectorySampler(config).method == "xtb"


def test_auto_sampling_selects_first_method_that_covers_elements(
    lammps_executable, tmp_path, monkeypatch
):
    def get_method(text):
        return TrajectorySampler(load_config(write_campaign(tmp_path, text))).method

    assert get_method(SYSTEM) == "reaxff"
    assert get_method(SYSTEM + '[start]\nmodel = "cho"') == "model"
    assert get_method(SYSTEM.replace("H2", "NH3")) == "model"
    assert get_method(SYSTEM.replace("H2", "H2S")) == "xtb"
    monkeypatch.setenv("PATH", "")
    assert get_method(SYSTEM) == "model"


def test_shipped_campaign_file_is_valid():
    settings = read_toml(ROOT / "data/campaign.toml", CampaignSettings)
    assert settings.distillation.teacher.start.is_file()
    assert all(list(path.parent.glob(path.name)) for path in settings.start.labels)


def test_new_tables_do_not_change_exploration_hash_or_identity(tmp_path):
    plain = load_config(write_campaign(tmp_path, SYSTEM))
    text = SYSTEM + '[distillation]\n[generation]\ncollisions = 0.1\n[selection]\nheld_out = "OH"'
    extended = load_config(write_campaign(tmp_path, text))
    assert plain.settings.distillation is None and extended.teacher_card.elements == ("H", "O")
    assert (plain.exploration_hash, plain.identity) == (
        extended.exploration_hash,
        extended.identity,
    )
