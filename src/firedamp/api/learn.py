"""`firedamp learn`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import PathLike
from firedamp.utils.optional_dependencies import require_extra
from firedamp.utils.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from firedamp.active_learning.campaign_state import CampaignRecord


@dataclass(frozen=True)
class Campaign:
    """The return value of `learn`.

    Attributes:
        record: The rounds, checks and outcome, as in campaign.json.
        model: The path of the latest model, which exists once the first round has ended.
        report: The path of report.html.
    """

    record: "CampaignRecord"
    model: Path
    report: Path


@document_parameters
def learn(
    campaign: Annotated[PathLike, "A TOML file that names the mixtures and the budget."],
    *,
    status: Annotated[bool, "Only show its progress, even while it runs."] = False,
    trust: Annotated[bool, "Obey the file's keys that run code or submit jobs."] = False,
    progress: ProgressCallback = None,
) -> Campaign:
    """Train a potential by active learning. After a stop, the same command resumes.

    Args:
        progress: Called with a `TaskProgress` as the work advances.

    Returns:
        The record of the campaign, and the paths of its model and report.

    Raises:
        InputError: The file cannot be used, or has keys that need `trust`.
        CalculationError: The labelling or the workers gave no result.
    """
    from firedamp.active_learning.campaign_state import CampaignDirectory
    from firedamp.active_learning.settings import CampaignSettings
    from firedamp.simulation.trust import require_trust
    from firedamp.utils.toml_config import read_toml

    path = Path(campaign).expanduser()
    settings = read_toml(path, CampaignSettings)
    directory = CampaignDirectory(settings.out or path.with_suffix(""))
    if status:
        return Campaign(directory.read_record(), directory.model_path, directory.report_path)

    require_trust(path, settings.model_dump(), trust=trust)
    require_extra("train", "Training", "jax", "optax")
    from firedamp.active_learning.campaign import run_campaign

    record = run_campaign(path, settings, directory, progress or ignore_progress)
    return Campaign(record, directory.model_path, directory.report_path)
