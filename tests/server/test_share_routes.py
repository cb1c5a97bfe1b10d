"""The routes behind the Share menu give what the commands give."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import fsspec
import pytest
from tensorboard.plugins.base_plugin import TBContext
from werkzeug.http import parse_options_header
from werkzeug.test import Client

from tensorboard_plugin_tfdbg.cli.main import main
from tensorboard_plugin_tfdbg.server import share_routes
from tensorboard_plugin_tfdbg.server.plugin import Plugin

from ..sharing.comparing import all_bytes, as_shown, share
from ..sharing.programs import IN_BATCH, guarded
from ..support.dumps import copy_of, file_of
from ..support.tensorboard_process import wait_until

ODD_NAME = 'a"; filename=x.exe\r\nSet-Cookie: 1/..é 学\\%2F' + "é" * 80


class Routes:
    def __init__(self, logdir):
        self.logdir = logdir
        self._apps = Plugin(TBContext(logdir=str(logdir))).get_plugin_apps()
        wait_until(lambda: self.get("overview").json["runs"])

    def get(self, route, **parameters):
        return Client(self._apps[f"/{route}"]).get(query_string=parameters)


def state_of(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in (folder, *folder.rglob("*"))}


@pytest.fixture(scope="module")
def routes(record, tmp_path_factory):
    logs = copy_of(guarded(record), tmp_path_factory.mktemp("logs"))
    copy_of(record.case("log_zero"), logs / ODD_NAME)
    share("pack", guarded(record), logs / "sent.zip", "--with-batch")
    return Routes(logs)


@pytest.mark.parametrize("run", [".", "sent.zip"])
@pytest.mark.parametrize("options", [(), ("with_batch", "anonymize"), ("no_source", "no_values")])
def test_a_pack_and_its_account_are_the_commands(routes, tmp_path, capsys, run, options):
    before, parameters = state_of(routes.logdir), {"run": run, "form": "pack", **dict.fromkeys(options, 1)}
    preview = routes.get("share/preview", **parameters).json
    data = routes.get("share/file", revision=preview["revision"], **parameters).data
    assert state_of(routes.logdir) == before
    assert len(data) == preview["size"] and (IN_BATCH in all_bytes(data)) == ("with_batch" in options)

    (tmp_path / "page.zip").write_bytes(data)
    flags = (f"--{option.replace('_', '-')}" for option in options)
    assert as_shown(tmp_path / "page.zip") == as_shown(
        share("pack", routes.logdir, tmp_path / "a.zip", "--run", run, *flags)
    )
    said, entries = capsys.readouterr().out, preview["held"] + preview["left_out"]
    assert said.count("\n  ") == sum(1 + len(entry["details"]) for entry in entries)
    assert all(detail in said for entry in entries for detail in entry["details"])
    assert "--" not in json.dumps([entry["text"] for entry in entries])


def test_a_report_and_markdown_are_the_commands(routes, tmp_path, capsys):
    main(["diagnose", str(routes.logdir), "--run", ".", "--markdown", "--no-source"])
    assert routes.get("share/preview", run=".", form="markdown", no_source=1).json["text"] == capsys.readouterr().out
    report = share("report", routes.logdir, tmp_path / "report.html", "--run", ".", "--anonymize")
    assert routes.get("share/file", run=".", form="report", anonymize=1).data == report.read_bytes()


def test_an_odd_name_makes_a_safe_file_name(routes):
    response = routes.get("share/file", run=ODD_NAME, form="report")
    header = response.headers["Content-Disposition"]
    assert header.isascii() and header.isprintable() and header.count('"') == 2
    kind, fields = parse_options_header(header)
    assert kind == "attachment" and fields["filename"].startswith("tfdbg-a-filename-x-exe-Set-Cookie-1-é-学-2Féé")
    assert fields["filename"].endswith("é.html") and len(fields["filename"].encode()) < 128


def test_the_file_name_is_anonymized_too(routes, monkeypatch):
    monkeypatch.setenv("LOGNAME", "cookie")
    assert "-Set-user-1-" in routes.get("share/preview", run=ODD_NAME, form="pack", anonymize=1).json["file_name"]


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"run": "gone"}, "run"),
        ({"form": "pdf"}, "form"),
        ({"anonymize": "yes"}, "anonymize"),
        ({"with_batch": 1, "no_values": 1}, "with_batch"),
        ({"with_batch": 1, "form": "report"}, "with_batch"),
        ({"revision": "x"}, "revision"),
    ],
)
def test_a_wrong_parameter_is_named(routes, given, named):
    response = routes.get("share/file", **{"run": ".", "form": "pack", **given})
    assert response.status_code in (400, 404) and f"The {named} parameter" in response.json["error"]


def test_other_routes_answer_while_a_file_is_made(routes, monkeypatch):
    has_begun, may_end, write_pack = threading.Event(), threading.Event(), share_routes.write_pack

    def write_slowly(*arguments):
        has_begun.set()
        assert may_end.wait(60)
        return write_pack(*arguments)

    monkeypatch.setattr(share_routes, "write_pack", write_slowly)
    with ThreadPoolExecutor(1) as pool:
        making = pool.submit(routes.get, "share/file", run=".", form="pack", no_values=1)
        assert has_begun.wait(60)
        assert routes.get("event", run=".", ref="t0").status_code == 200
        may_end.set()
        assert making.result().status_code == 200


def test_a_run_that_grows_gives_what_was_previewed_or_nothing(record, tmp_path):
    traces = file_of(copy_of(record.case("log_zero"), tmp_path), "graph_execution_traces")
    whole = traces.read_bytes()
    traces.write_bytes(whole[: len(whole) // 3])
    routes, asked = Routes(tmp_path), {"run": ".", "form": "markdown"}
    preview = routes.get("share/preview", **asked).json
    with traces.open("ab") as file:
        file.write(whole[len(whole) // 3 :])
    wait_until(lambda: routes.get("overview", refresh=1).json["runs"][0]["verdict"] == "harmful")
    assert routes.get("share/file", revision=preview["revision"], **asked).text == preview["text"]
    assert routes.get("share/preview", **asked).json["text"] != preview["text"]
    assert routes.get("share/file", revision=preview["revision"], **asked).status_code == 409


def test_a_run_at_a_url(record, tmp_path):
    fsspec.filesystem("memory").put(str(guarded(record)), f"/{tmp_path.name}", recursive=True)
    response = Routes(f"memory://{tmp_path.name}").get("share/file", run=".", form="pack", with_batch=1)
    (tmp_path / "run.zip").write_bytes(response.data)
    assert as_shown(tmp_path / "run.zip") == as_shown(guarded(record)) and IN_BATCH in all_bytes(response.data)
