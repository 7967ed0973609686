# Install with `.venv/bin/pre-commit install`. The hooks use the tools in .venv, and no network.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: unsupported
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: unsupported
        types: [python]
      - id: import-layers
        name: import layers
        entry: .venv/bin/lint-imports
        language: unsupported
        files: ^(src/.*\.py|pyproject\.toml)$
        pass_filenames: false
      - id: options-page
        name: regenerate docs/options.md
        entry: .venv/bin/python docs/options.py
        language: unsupported
        files: ^(src/.*|docs/options)\.py$
        pass_filenames: false
