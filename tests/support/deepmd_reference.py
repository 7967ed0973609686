"""An independent NumPy implementation of DeePMD-kit's se_e2_a, and small random models for it."""

import numpy as np
import yaml
from ase.neighborlist import neighbor_list

ACTIVATIONS = {"tanh": np.tanh, "silu": lambda x: x / (1 + np.exp(-x)), "none": lambda x: x}


def run_network(network, x):
    for create_layer in network["layers"]:
        w, b, idt = (create_layer["@variables"][name] for name in ("w", "b", "idt"))
        y = ACTIVATIONS[create_layer["activation_function"]](x @ w + b) * (
            1 if idt is None else idt
        )
        if create_layer["resnet"] and w.shape[1] == w.shape[0]:
            y = y + x
        elif create_layer["resnet"] and w.shape[1] == 2 * w.shape[0]:
            y = y + np.concatenate([x, x], axis=-1)
        x = y
    return x


def compute_reference_energies(tree, atoms):
    model = tree["model"]
    descriptor, fitting = model["descriptor"], model["fitting"]
    sel, rcut, smooth = descriptor["sel"], descriptor["rcut"], descriptor["rcut_smth"]
    types = np.array([model["type_map"].index(symbol) for symbol in atoms.symbols])
    centre, other, r, vectors = neighbor_list("ijdD", atoms, rcut)
    u = np.clip((r - smooth) / (rcut - smooth), 0, 1)
    s = (u**3 * (-6 * u**2 + 15 * u - 10) + 1) / r
    rows = s[:, None] * np.column_stack([np.ones(len(r)), vectors / r[:, None]])
    energies = []
    for atom, centre_type in enumerate(types):
        moments = 0
        for neighbour_type, slots in enumerate(np.split(np.arange(sum(sel)), np.cumsum(sel)[:-1])):
            neighbour_rows = rows[(centre == atom) & (types[other] == neighbour_type)]
            block = np.pad(neighbour_rows, [(0, len(slots) - len(neighbour_rows)), (0, 0)])
            mean, std = (descriptor["@variables"][n][centre_type, slots] for n in ("davg", "dstd"))
            block = (block - mean) / std
            network_index = (
                neighbour_type
                if descriptor["type_one_side"]
                else centre_type + len(sel) * neighbour_type
            )
            embedded = run_network(
                descriptor["embeddings"]["networks"][network_index], block[:, :1]
            )
            moments = moments + embedded.T @ block / sum(sel)
        features = (moments @ moments[: descriptor["axis_neuron"]].T).ravel()
        network = fitting["nets"]["networks"][centre_type]
        energy = run_network(network, features)[0]
        if fitting["atom_ener"] and fitting["atom_ener"][centre_type] is not None:
            energy -= run_network(network, 0 * features)[0]
        energy += fitting["@variables"]["bias_atom_e"][centre_type, 0]
        energies.append(energy + model["@variables"]["out_bias"][0, centre_type, 0])
    return np.array(energies)


def random_tree(
    *,
    sel=(30, 45, 20),
    embedding=(3, 6, 12),
    axis=4,
    hidden=(10, 10, 7),
    one_side=False,
    activation="tanh",
    atom_ener=(),
    seed=0,
):
    rng, type_count = np.random.default_rng(seed), len(sel)

    def create_layer(inputs, outputs, activation, has_timestep):
        variables = {
            "w": rng.normal(size=(inputs, outputs)) / np.sqrt(inputs),
            "b": 0.5 * rng.normal(size=outputs),
            "idt": rng.normal(0.5, 0.1, outputs) if has_timestep else None,
        }
        resnet = activation != "none"
        return {"activation_function": activation, "resnet": resnet, "@variables": variables}

    def create_layers(inputs, widths, has_timestep):
        pairs = zip((inputs, *widths), widths, strict=False)
        return [create_layer(a, b, activation, has_timestep(a, b)) for a, b in pairs]

    inputs = embedding[-1] * axis
    embeddings = [
        {"layers": create_layers(1, embedding, lambda a, b: one_side)}
        for _ in range(type_count if one_side else type_count**2)
    ]
    fittings = [
        {
            "layers": [
                *create_layers(inputs, hidden, np.equal),
                create_layer(hidden[-1], 1, "none", False),
            ]
        }
        for _ in range(type_count)
    ]
    slots = np.ones((1, sum(sel), 1))
    descriptor = {
        "type": "se_e2_a",
        "rcut": 4.5,
        "rcut_smth": 0.8,
        "sel": list(sel),
        "neuron": list(embedding),
        "axis_neuron": axis,
        "type_one_side": one_side,
        "activation_function": activation,
        "env_mat": {},
        "embeddings": {"networks": embeddings},
        "@variables": {
            "davg": slots * rng.uniform(0.02, 0.06, (type_count, 1, 1)) * [1, 0, 0, 0],
            "dstd": slots * rng.uniform(0.06, 0.15, (type_count, 1, 2))[..., [0, 1, 1, 1]],
        },
    }
    fitting = {
        "type": "ener",
        "neuron": list(hidden),
        "dim_descrpt": inputs,
        "activation_function": activation,
        "atom_ener": list(atom_ener),
        "nets": {"networks": fittings},
        "@variables": {"bias_atom_e": rng.uniform(-2000, -10, (type_count, 1))},
    }
    model = {"type": "standard", "type_map": ["O", "H", "C"][:type_count]}
    model |= {"descriptor": descriptor, "fitting": fitting}
    return {"model": model | {"@variables": {"out_bias": rng.normal(size=(1, type_count, 1))}}}


class _Dumper(yaml.CSafeDumper):
    pass


_Dumper.add_representer(
    np.ndarray,
    lambda dumper, a: dumper.represent_dict({"@class": "np.ndarray", "value": a.tolist()}),
)


def save_yaml(tree, path):
    path.write_text(yaml.dump(tree, Dumper=_Dumper))
    return path
