"""Holds a pack to its logdir, and searches an output's bytes."""

import io
import re
import shutil
import zipfile
import zlib

import msgspec

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main
from tensorboard_plugin_tfdbg.queries.run_indexes import RunIndexes
from tensorboard_plugin_tfdbg.queries.views.event_details import event_detail
from tensorboard_plugin_tfdbg.store.model.refs import parse_ref


def share(command, logdir, output, *flags):
    assert main([command, str(logdir), "-o", str(output), *flags]) == 0
    return output


def add_to(folder, dump):
    """As a second recording. Its files get other names, since two dumps may have begun in the same second."""
    for file in dump.iterdir():
        shutil.copy(file, folder / f"{file.stem}{dump.parent.name}{file.suffix}")


def without(value, fields):
    if isinstance(value, dict):
        return {key: without(item, fields) for key, item in value.items() if key not in fields}
    return [without(item, fields) for item in value] if isinstance(value, list | tuple) else value


def as_shown(logdir, ignored=()):
    """Each run's diagnosis, and what the page says of the events that it names. Refs differ in a pack."""
    shown = {}
    for name, run in tfdbg.open_logdir(logdir).items():
        diagnosis = run.diagnose()
        places = [place for finding in diagnosis.findings for place in (finding, *finding.path)]
        refs = [parse_ref(place.ref) for place in (*places, *diagnosis.symptoms)]
        explorer = RunIndexes(run._analysis.navigator, diagnosis)
        details = [event_detail(explorer, ref) for ref in refs if ref]
        events = [(detail.event, detail.device, detail.inputs, detail.stack) for detail in details]
        shown[name] = without(
            msgspec.to_builtins([diagnosis, events]), {"ref", "index", "file_index", "files", *ignored}
        )
    return shown


def all_bytes(data):
    """The data, and everything that is zipped or deflated in it, at any depth."""
    inner = []
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            inner = [part for name in archive.namelist() for part in (name.encode(), archive.read(name))]
        data = b""  # Short words turn up in compressed bytes by chance.
    for match in re.finditer(rb"\x78[\x01\x9c\xda]", data):
        try:
            inner.append(zlib.decompressobj().decompress(data[match.start() :]))
        except zlib.error:
            continue
    return b"\n".join([data, *map(all_bytes, inner)])
