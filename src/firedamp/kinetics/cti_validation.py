"""Check that a CTI file is only data. Cantera's converter executes it as a Python program."""

import ast
from pathlib import Path

from firedamp.utils.errors import InputError

_DIRECTIVES = frozenset(
    """
    units standard_pressure dataset validate enable_motz_wise disable_motz_wise element species
    state NASA NASA9 Shomate const_cp gas_transport Arrhenius stick Troe SRI Lindemann reaction
    three_body_reaction falloff_reaction chemically_activated_reaction pdep_arrhenius
    chebyshev_reaction surface_reaction ideal_gas ideal_interface stoichiometric_solid
    RedlichKwongMFTP activity_coefficients pureFluidParameters crossFluidParameters
    """.split()  # noqa: SIM905
)
_CONSTANTS = frozenset({"OneAtm", "OneBar", "eV", "ElectronMass"})
_DATA_NODES = (
    *(ast.Expr, ast.Assign, ast.Constant, ast.Tuple, ast.List, ast.keyword, ast.expr_context),
    *(ast.UnaryOp, ast.UAdd, ast.USub, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div),
)


def validate_cti(text: str, path: Path) -> None:
    """Accept only CTI directives, literals, arithmetic and variables that hold those.

    Raises:
        InputError: If `text`, the contents of `path`, has any other Python code.
    """
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(
            f"`reference` {path} is not valid CTI ({error}), so cti2yaml cannot convert it."
        ) from None
    defined_names = set(_DIRECTIVES | _CONSTANTS)
    for statement in statements:
        nodes = list(ast.walk(statement))
        if not all(_is_data(node, defined_names) for node in nodes):
            raise InputError(
                f"`reference` {path} has Python code on line {statement.lineno}, which converting "
                f"it would run. If you trust the file, run `cti2yaml {path.name}` and give the "
                "YAML file."
            )
        defined_names |= {node.id for node in nodes if isinstance(node, ast.Name)}


def _is_data(node: ast.AST, defined_names: set[str]) -> bool:
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id in _DIRECTIVES
    if isinstance(node, ast.Name):
        is_assigned = isinstance(node.ctx, ast.Store)
        return node.id not in _DIRECTIVES if is_assigned else node.id in defined_names
    return isinstance(node, _DATA_NODES)
