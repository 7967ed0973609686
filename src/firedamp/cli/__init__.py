"""The command line: options, progress and messages. Only this package spells `--options`."""
