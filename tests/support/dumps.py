"""Takes real dumps apart and puts them together again."""

import shutil
import struct

import google_crc32c

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.store.discovery import Root, RunFinder
from tensorboard_plugin_tfdbg.store.reader import RunReader


def checksum(data):
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def header(length):
    return struct.pack("<Q", length) + checksum(struct.pack("<Q", length))


def framed(payload):
    return header(len(payload)) + payload + checksum(payload)


def payloads(path):
    data, offset, found = path.read_bytes(), 0, []
    while offset < len(data):
        (length,) = struct.unpack_from("<Q", data, offset)
        found.append(data[offset + 12 : offset + 12 + length])
        offset += length + 16
    return found


def rewrite(path, kept):
    path.write_bytes(b"".join(map(framed, kept)))


def file_of(folder, kind):
    (path,) = folder.glob(f"tfdbg_events.*.{kind}")
    return path


def copy_of(dump, folder):
    shutil.copytree(dump, folder, dirs_exist_ok=True)
    return folder


def diagnose(folder):
    (run,) = tfdbg.open_logdir(folder).values()
    return run.diagnose()


def reader_of(folder):
    (location,) = RunFinder([Root(str(folder))]).search().runs
    return RunReader(location)


def read(folder):
    reader = reader_of(folder)
    for _ in reader.read():
        pass
    return reader.snapshot()


def line_of(source, marker):
    (number,) = [number for number, line in enumerate(source.split("\n"), 1) if marker in line]
    return number
