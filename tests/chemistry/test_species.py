"""Identification and naming of molecular graphs."""

import networkx as nx
import numpy as np
import pytest
from rdkit import Chem

from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import get_species_by_name, identify_species, load_catalogue


def generate_random_graph(rng):
    """Return a small molecule of C, O and H, sometimes with a ring."""
    heavy_numbers = rng.choice([6, 8], rng.integers(1, 5)).tolist()
    edges = {(int(rng.integers(atom)), atom) for atom in range(1, len(heavy_numbers))}
    if len(heavy_numbers) > 2 and rng.random() < 0.2:
        edges.add((0, len(heavy_numbers) - 1))
    numbers = list(heavy_numbers)
    for atom, number in enumerate(heavy_numbers):
        free_valence = {6: 4, 8: 2}[number] - sum(atom in edge for edge in edges)
        for _ in range(rng.integers(max(free_valence, 0) + 1)):
            edges.add((atom, len(numbers)))
            numbers.append(1)
    return MolecularGraph(tuple(numbers), tuple(sorted(edges)))


def permute_atoms(graph, rng):
    permutation = rng.permutation(len(graph.numbers)).tolist()
    numbers = tuple(graph.numbers[permutation.index(k)] for k in range(len(permutation)))
    return MolecularGraph(numbers, tuple((permutation[a], permutation[b]) for a, b in graph.bonds))


def convert_to_networkx(graph):
    converted = nx.Graph(graph.bonds)
    converted.add_nodes_from((atom, {"z": z}) for atom, z in enumerate(graph.numbers))
    return converted


def test_graphs_share_name_only_if_isomorphic():
    rng, graphs_by_name = np.random.default_rng(0), {}
    for _ in range(1500):
        graph = generate_random_graph(rng)
        species = identify_species(graph)
        assert identify_species(permute_atoms(graph, rng)) == species
        first = graphs_by_name.setdefault(species.name, graph)
        assert nx.is_isomorphic(
            convert_to_networkx(first), convert_to_networkx(graph), lambda a, b: a == b
        )
    assert len(graphs_by_name) > 200


def test_catalogue_names_are_unique():
    names = [name.lower() for s in load_catalogue().values() for name in (s.name, *s.other_names)]
    assert len(names) == len(set(names))
    assert {"CH4", "OH", "HO2", "CH3OH", "CH2OH", "CH3O"} <= get_species_by_name().keys()


@pytest.mark.parametrize(
    ("smiles", "name"),
    [("OC(=O)O", "HOC(O)OH"), ("[O]CO", "HOCH2O"), ("CC(O)CO[O]", "CH3CH(OH)CH2OO")],
)
def test_uncatalogued_species_has_condensed_formula_and_lewis_structure(smiles, name):
    species = identify_species(MolecularGraph.from_smiles(smiles))
    assert species.name == name
    assert Chem.CanonSmiles(species.smiles) == Chem.CanonSmiles(smiles)


def test_lattice_is_named_without_ring_search():
    lattice = nx.convert_node_labels_to_integers(nx.grid_graph([8, 8, 8], periodic=True))
    graph = MolecularGraph((6,) * 512, tuple(lattice.edges))
    assert identify_species(graph).name.startswith("C512-")
    assert identify_species(permute_atoms(graph, np.random.default_rng(0))) == identify_species(
        graph
    )


def test_hash_distinguishes_oversized_isomers():
    grids = [nx.grid_graph(sides, periodic=True) for sides in ([8, 8], [4, 16])]
    grids[1].remove_edges_from([((0, 0), (0, 1)), ((8, 0), (8, 1))])
    grids[0].remove_edges_from([((0, 0), (0, 1)), ((0, 1), (0, 2))])
    graphs = [
        MolecularGraph((6,) * 64, tuple(nx.convert_node_labels_to_integers(s).edges)) for s in grids
    ]
    first, second = map(identify_species, graphs)
    assert (first.formula, first.smiles) == (second.formula, second.smiles) == ("C64", "")
    assert first.name != second.name
