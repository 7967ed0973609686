"""Rate constants of steps without a barrier, from classical trajectories of isolated pairs."""
