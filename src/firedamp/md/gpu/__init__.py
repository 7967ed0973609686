"""Molecular dynamics on a GPU.

Around the force kernels, a step launches:

    langevin_kernel       friction and noise, with Langevin's thermostat only
    begin_step_kernel     the thermostat, a half kick, the drift, and binning
    finish_step_kernel    the second half kick, the totals, and the errors checked at every step
    classify_pairs_kernel, update_links_kernel, check_valences_kernel    at a tracker update

The host launches a *chunk* of steps at a time, and then receives a copy of the `BatchState`.
"""
