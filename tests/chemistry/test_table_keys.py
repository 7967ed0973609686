"""The cache of canonical keys never changes them."""

from firedamp.chemistry import table_keys
from firedamp.chemistry.graphs import MolecularGraph, compute_canonical_key, format_graph_formula
from firedamp.chemistry.species import load_catalogue


def test_keys_survive_a_truncated_cache_and_a_changed_table(tmp_path, monkeypatch):
    monkeypatch.setattr(table_keys, "get_cache_directory", lambda _: tmp_path)
    smiles = ["CCO", "[C-]#[O+]", "COC"]
    expected = [compute_canonical_key(MolecularGraph.from_smiles(one)) for one in smiles]
    assert table_keys.load_table_keys(smiles) == table_keys.load_table_keys(smiles) == expected
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:20])
    assert table_keys.load_table_keys(smiles) == expected
    assert table_keys.load_table_keys(smiles[::-1]) == expected[::-1]


def test_catalogue_formulas_match_the_graphs():
    for species in load_catalogue().values():
        assert species.formula == format_graph_formula(species.graph)
