"""The names of the loggers that report compilation and the choice of device, at level INFO."""

COMPILE_LOGGER = "firedamp.core.compiled"  # a documented name, independent of the module layout
DEVICE_LOGGER = "firedamp.backends.devices"
