"""`tfdbg diagnose`."""

from __future__ import annotations

import argparse
import gc
import json
from typing import Any, Literal

from ..render.terminal import write_line
from ..sharing.options import Options
from .console import EXIT_WRONG_CALL
from .reading import add_arguments, find_runs, read_runs, sharing_options

_EXIT_FAILED, _EXIT_UNKNOWN = 1, 3
_EVERYTHING = Options()


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "diagnose",
        help="say where each run in a folder went NaN",
        description="Say where each run below LOGDIR went NaN, why, and what to change, "
        "and what trouble it shows short of NaN.",
        epilog="Exit status: 1 if any run is harmful or, with --fail-on-symptoms, has a symptom, "
        "else 3 if any is unknown, else 0. It is 2 for a wrong call, or when no run can be read.",
    )
    add_arguments(parser)
    parser.add_argument("--fail-on-symptoms", action="store_true", help="exit with status 1 if any run has a symptom")
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--json", dest="form", action="store_const", const="json", help="print JSON instead of text")
    forms.add_argument(
        "--markdown", dest="form", action="store_const", const="markdown", help="print Markdown, for a bug report"
    )
    parser.set_defaults(run=run, form="text")


def run(options: argparse.Namespace) -> int:
    gc.freeze()  # What has been imported need not be searched for garbage, now or at exit.
    return diagnose_logdir(
        options.logdir,
        options.form,
        sharing_options(options),
        options.run_name,
        fail_on_symptoms=options.fail_on_symptoms,
    )


def diagnose_logdir(
    path: str,
    form: Literal["text", "json", "markdown"] = "text",
    options: Options = _EVERYTHING,
    name: str | None = None,
    *,
    fail_on_symptoms: bool = False,
) -> int:
    import msgspec

    from ..render.text import describe

    runs, diagnoses, failures = find_runs(path, name), [], 0
    for reading in read_runs(runs, options._replace(with_batch=not options.no_values)):  # JSON has a root's row.
        diagnoses.append(reading.privacy.applied_to(reading.diagnosis))
        failures += reading.is_unreadable
        if form != "json":
            titled = msgspec.structs.replace(reading.diagnosis, name=reading.location.title)
            if form == "text":
                lines = describe(reading.privacy.applied_to(titled))
            else:
                from ..sharing.bug_report import describe_in_markdown  # Slow to import.

                lines = describe_in_markdown(titled, reading.navigator, reading.privacy)
            write_line("\n".join(lines + [""] * (len(diagnoses) < len(runs))))
        del reading  # Its index is freed before the next is read.
    if form == "json":
        print(json.dumps({"runs": msgspec.to_builtins(diagnoses)}, indent=2))
    verdicts = {diagnosis.verdict for diagnosis in diagnoses}
    if failures == len(diagnoses):
        return EXIT_WRONG_CALL
    if "harmful" in verdicts or (fail_on_symptoms and any(diagnosis.symptoms for diagnosis in diagnoses)):
        return _EXIT_FAILED
    return _EXIT_UNKNOWN if "unknown" in verdicts else 0
