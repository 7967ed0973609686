"""Structural formulas as SVG."""

import re
from typing import Any
from xml.etree import ElementTree

from markupsafe import Markup
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from firedamp.chemistry.graphs import build_lewis_structure
from firedamp.chemistry.species import Species, load_catalogue

WIDTH, HEIGHT = 120, 76
_MAX_HEAVY_ATOMS_WITH_HYDROGENS = 3  # heavy atoms
_RADICAL_OUTLINE_WIDTH = 1.8  # px


def depict_species(species: Species) -> Markup:
    """Return the content of an SVG element of WIDTH × HEIGHT; empty if `species` has no SMILES."""
    if not species.smiles:
        return Markup()
    with rdBase.BlockLogs():
        if species.key in load_catalogue():  # the catalogue's SMILES include formal charges
            molecule = Chem.AddHs(Chem.MolFromSmiles(species.smiles))
        else:
            molecule = build_lewis_structure(species.key)
        if molecule.GetNumHeavyAtoms() > _MAX_HEAVY_ATOMS_WITH_HYDROGENS:
            molecule = Chem.RemoveHs(molecule, updateExplicitCount=True, sanitize=False)
        else:
            for atom in molecule.GetAtoms():
                if atom.GetAtomicNum() == 6 and not atom.GetFormalCharge():
                    atom.SetProp("atomLabel", "C")
        rdDepictor.Compute2DCoords(molecule)
        canvas = rdMolDraw2D.MolDraw2DSVG(WIDTH, HEIGHT)
        options = canvas.drawOptions()
        options.clearBackground, options.bondLineWidth = False, 1.3
        options.fixedBondLength, options.maxFontSize, options.minFontSize = 20, 14, 9
        options.baseFontSize, options.multipleBondOffset = 0.8, 0.22  # the last also sizes radicals
        canvas.DrawMolecule(molecule)
    canvas.FinishDrawing()
    content = canvas.GetDrawingText().partition("<!-- END OF HEADER -->")[2]
    # Only radicals' dots have no outline, and without one benzyl looks like toluene.
    content = content.replace("stroke-width:0.0px", f"stroke-width:{_RADICAL_OUTLINE_WIDTH}px")
    return Markup(re.sub(r"class='[^']*'|</svg>", "", content))


def list_shapes(species: Species, left: float, top: float) -> list[dict[str, Any]]:
    """Return the picture of `species` as Plotly path shapes, with its corner at `left`, `top`."""

    def shift_point(point: re.Match[str]) -> str:
        return f"{float(point[1]) + left:.1f} {float(point[2]) + top:.1f}"

    shapes = []
    for element in ElementTree.fromstring(f"<g>{depict_species(species)}</g>").iter("path"):
        style = element.attrib | dict(re.findall(r"([\w-]+):([^;]+)", element.get("style", "")))
        path = re.sub(r"(-?[\d.]+)[ ,]+(-?[\d.]+)", shift_point, style["d"])
        colour = style.get("stroke", style["fill"])
        line = {"color": colour, "width": float(style.get("stroke-width", "0").removesuffix("px"))}
        fill = {} if style["fill"] == "none" else {"fillcolor": style["fill"]}
        shapes.append({"type": "path", "path": " ".join(path.split()), "line": line, **fill})
    return shapes
