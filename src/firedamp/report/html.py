"""Rendering of offline HTML reports."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from plotly.offline import get_plotlyjs, get_plotlyjs_version

from firedamp.chemistry.graphs import compute_short_hash
from firedamp.report.chemical_text import format_chemical_html
from firedamp.utils.atomic_io import write_text
from firedamp.utils.caches import get_cache_directory

# Versioned, so that an upgrade during an ensemble does not replace earlier reports' library.
_PLOTLY_FILE = f"plotly-{get_plotlyjs_version()}.min.js"


def write_shared_plotly(ensemble_directory: Path) -> None:
    """Store plotly.js once, for the reports in `ensemble_directory`/replicas/*/ to load."""
    path = ensemble_directory / _PLOTLY_FILE
    if not path.is_file():
        write_text(path, get_plotlyjs())


def write_page(path: Path, template: str, **content: Any) -> None:
    """Render `template` to `path`, embedding plotly.js unless `write_shared_plotly` covers it."""
    parent = path.resolve().parent.parent
    if parent.name == "replicas" and (parent.parent / _PLOTLY_FILE).is_file():
        content |= {"plotly_url": f"../../{_PLOTLY_FILE}"}
    else:
        content |= {"plotly_url": None, "plotly": Markup(get_plotlyjs())}
    write_text(path, _get_environment().get_template(template).render(**content))


@cache
def _get_environment() -> jinja2.Environment:
    """Cached, since compiling a template is slower than rendering it for one more replica."""
    # Jinja keys its bytecode on the template alone, so the directory's name covers these options.
    digest = compute_short_hash(jinja2.__version__ + Path(__file__).read_text(encoding="utf-8"))
    cache_directory = get_cache_directory(f"templates-{digest}")
    environment = jinja2.Environment(
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(cache_directory)),
        loader=jinja2.PackageLoader("firedamp.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["chemical"] = format_chemical_html
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
