"""Writes a report: one HTML file with the page's components, and the answers that they need."""

from __future__ import annotations

import base64
import hashlib
import html
from collections.abc import Iterable
from importlib import metadata, resources
from typing import BinaryIO

from ..render.text import describe
from ..render.wording import symptom_heading
from ..store.discovery.run_locations import free_name
from .contents import Contents
from .json_table import Table
from .report_data import ReportData
from .shared_run import SharedRun

MAX_DATA_BYTES = 1_600_000
_TEMPLATE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; \
script-src 'sha256-{digest}'">
<meta name="viewport" content="width=760">
<title>{title}</title>
<style>@page {{ margin: 12mm }} @media print {{ html body {{ background: none }} }}</style>
</head>
<body>
<pre id="plain" style="white-space: pre-wrap">{plain}</pre>
<script id="data" type="application/json">{data}</script>
<script>{script}</script>
<template id="licences">{licences}</template>
</body>
</html>
"""


def write_report(runs: Iterable[SharedRun], run_count: int, output: BinaryIO) -> Contents:
    contents, table, plain, titles = Contents(), Table(), [], []
    symptoms: list[str] = []
    answers: dict[str, object] = {}
    for run in runs:
        privacy, diagnosis = run.privacy, run.privacy.applied_to(run.titled_diagnosis())
        room = max(MAX_DATA_BYTES - table.size, 0) // (run_count - len(answers))
        name = free_name(privacy.run_name(run.location.name), answers)  # Two may have been anonymized alike.
        answers[name] = ReportData(run, table, contents).within(room, name)
        plain += [*describe(diagnosis, colours=False), ""]  # For a viewer that runs no script.
        titles += [finding.explanation for finding in diagnosis.findings[:1] if finding.harmful]
        symptoms += map(symptom_heading, diagnosis.symptoms[:1])
    data = table.ending_with(
        {
            "written_by": metadata.version("tensorboard_plugin_tfdbg"),
            "has_source": privacy.source,
            "has_values": privacy.values,
            "is_anonymous": privacy.anonymizer is not None,
            "runs": list(answers.values()),
        }
    )
    script = _static("report.js")
    page = _TEMPLATE.format(
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=html.escape(": ".join(["NaN Debugger report", *(titles or symptoms)[:1]])),
        plain=html.escape("\n".join(plain), quote=False),
        data=data,
        script=script,
        licences=html.escape(_static("THIRD_PARTY_LICENSES.txt"), quote=False),
    )
    output.write(page.encode())
    contents.left_out.append(
        "The timeline, the graph, whole tensors, and events far from the findings. A pack has them."
    )
    return contents


def _static(name: str) -> str:
    return (resources.files("tensorboard_plugin_tfdbg") / "static" / name).read_text(encoding="utf-8")
