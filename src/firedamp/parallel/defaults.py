"""The default cluster. `import firedamp` loads this, for the public signatures."""

DEFAULT_CLUSTER = "local"
