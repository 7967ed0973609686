"""Running a campaign from its file to its report."""

from collections.abc import Callable
from pathlib import Path

from firedamp.active_learning.campaign_state import CampaignDirectory, CampaignRecord
from firedamp.active_learning.config import build_campaign_config
from firedamp.active_learning.context import CampaignContext
from firedamp.active_learning.rounds import run_rounds
from firedamp.active_learning.sampling import TrajectorySampler
from firedamp.active_learning.settings import CampaignSettings
from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.parallel.executor import open_executor
from firedamp.report.campaign_page import write_campaign_report
from firedamp.utils.progress import TaskProgress
from firedamp.utils.signals import raise_on_stop_signal
from firedamp.utils.toml_config import attribute_errors_to


def run_campaign(
    path: Path,
    settings: CampaignSettings,
    directory: CampaignDirectory,
    progress: Callable[[TaskProgress], None],
) -> CampaignRecord:
    """Start or resume a campaign, and return its final record.

    Args:
        path: The campaign file.
        settings: Its content. The caller has checked that its keys may be trusted.
        directory: The output directory.
        progress: Called as each stage advances.
    """
    with attribute_errors_to(path):
        cluster_options = settings.model_dump(include={"cluster", "workers", "queue"})
        cluster_config = ClusterConfig.from_options(**cluster_options)
        config = build_campaign_config(settings, path.parent, directory.path)
        sampler = TrajectorySampler(config)
    with (
        raise_on_stop_signal(f"Stopped. The same command carries on from {directory.path}."),
        directory.lock_record(config.identity) as record,
        open_executor(cluster_config) as executor,
    ):

        def write_report() -> None:
            write_campaign_report(directory.report_path, path.stem, record)

        context = CampaignContext(config, directory, record, cluster_config, executor, progress)
        record.outcome = None
        outcome = run_rounds(context, sampler, write_report)
        record.stage, record.outcome = "Finished", outcome
        context.save_record()
        write_report()
    return record
