"""The report of a campaign."""

import re

from firedamp.active_learning.campaign_state import CampaignRecord, DistillationRecord
from firedamp.report.campaign_page import write_campaign_report
from support.common import ROOT

STORED_RECORD = ROOT / "tests" / "fixtures" / "stored" / "first" / "campaign" / "campaign.json"


def test_report_lists_the_errors_of_the_teacher_and_each_distillation_round(tmp_path):
    record = CampaignRecord.model_validate_json(STORED_RECORD.read_bytes())
    errors = {"frames": 10, "energy": 0.01}
    rounds = [
        {"labels": {"dynamics": 1000, "scans": 234}, "validation": errors | {"force": 0.075}},
        {"labels": {"dynamics": 56}},  # not trained yet
    ]
    record.distillations.append(
        DistillationRecord(name="distillation-1", teacher=errors | {"force": 0.042}, rounds=rounds)
    )
    write_campaign_report(tmp_path / "report.html", "test", record)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    table = page.partition('<table class="distillation">')[2].partition("</table>")[0]
    assert re.findall(r"<td>(.*?)</td>", table) == ["", "0.042", "1,234", "0.075", "56", ""]
