"""From bond changes to events, populations, MD rate constants, fluxes and lineages."""
