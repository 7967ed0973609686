"""Export of an analysis in ReacNetGenerator's file formats."""

from collections.abc import Iterator
from pathlib import Path

from rdkit import Chem

from firedamp.chemistry.graphs import build_lewis_structure
from firedamp.io.reacnetgenerator import write_reactions, write_species
from firedamp.kinetics.run_analysis import RunAnalysis


def export_reacnetgenerator(directory: Path, analysis: RunAnalysis) -> None:
    """Write the species and reaction files for the single run of `analysis` into `directory`.

    As in ReacNetGenerator, the SMILES have explicit hydrogens and no charges.
    """
    (history,), populations = analysis.histories, analysis.populations
    smiles = {
        name: Chem.MolToSmiles(build_lewis_structure(s.key), allHsExplicit=True)
        if s.smiles
        else name
        for name, s in analysis.species.items()
    }

    def iterate_frames() -> Iterator[tuple[int, dict[str, int]]]:
        steps, counts = iter(history.steps.tolist()), dict[str, int]()
        for times, changed in populations.iterate_constant_intervals(populations.names):
            counts |= {smiles[name]: count for name, count in changed.items()}
            yield from ((next(steps), counts) for _ in times)

    write_species(directory, iterate_frames())
    write_reactions(
        directory,
        (
            (count, [smiles[name] for name in reactants], [smiles[name] for name in products])
            for (reactants, products), count in analysis.reaction_counts.items()
        ),
    )
