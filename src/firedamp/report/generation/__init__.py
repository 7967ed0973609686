"""The report of `build-mechanism`."""
