"""The GPU kernels. One warp processes an atom's pairs, and tensor cores run the networks.

    search       the atom's pairs, from the bins; its gates, from their sums
    moments      the moments, and the features from them
    network      for a tile of atoms of one element: energies and dE/d(features)
    gradients    backpropagation to the moments, the pairs and the neighbours' gates
    gates        the forces that act through the gates

Tensors are [atom, row, lane]: rows are mostly pairs, and lanes channels. Pairs are sorted and sums
across warps use integers, so the result depends only on the positions.
"""
