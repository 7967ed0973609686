"""Sphinx settings for `make docs`.

The source directory is the repository's root, so relative links work both there and in the site.
"""

import re

project = html_title = "firedamp"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["*.md", "docs", "docs/*", "examples", "data", "*/README.md"]
exclude_patterns = [".*", "build", "demo"]

myst_heading_anchors = 4
smartquotes = False  # would turn --option into an en dash
default_role = "literal"  # docstrings put names in single backticks

autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the annotations of the commands repeat their help texts
napoleon_use_ivar = True

html_theme = "furo"
html_copy_source = html_show_copyright = False


def append_navigation(app, document_name: str, source: list[str]) -> None:
    """Build the site's navigation from the table of pages in README.md."""
    if document_name == root_doc:
        rows = re.findall(r"^\| \[(.+?)\]\((.+?)\.(?:md|rst)\)", source[0], re.MULTILINE)
        entries = "".join(f"{title} <{path}>\n" for title, path in rows)
        source[0] += f"\n```{{toctree}}\n:hidden:\n\n{entries}```\n"


def setup(app) -> None:
    app.connect("source-read", append_navigation)
