"""The loop of `build-mechanism`: explore, screen, refine and simulate until delays converge."""
