"""The conversions of `convert`: `dispatch` selects one for models, data sets or trajectories."""
