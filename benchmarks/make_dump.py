"""Writes a large dump of a small transformer. Usage: python -m benchmarks.make_dump KIND OUT [--traces N]

TensorFlow's own recorder dumps a few steps. Twelve of them are then repeated, with new times and
checksums, up to the size asked for. The kind "eager" runs the healthy program op by op, and N counts executions.
"""

from __future__ import annotations

import argparse
import bisect
import shutil
import struct
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import google_crc32c
import numpy as np

from tensorboard_plugin_tfdbg.formats.checksums import masked_crc
from tensorboard_plugin_tfdbg.formats.gather import unaligned

KINDS = {
    "healthy": "healthy until its last step",
    "masked": "a harmless -Inf mask in every step, then the same fault",
    "dead": "NaN from step 5 on",
}
_REPEATED_STEPS = 12
_DEAD_FROM = 5


def small_transformer() -> tuple[Any, Any]:
    """With its optimizer."""
    import keras

    keras.utils.set_random_seed(0)
    layers = keras.layers
    hidden = tokens = keras.Input((8, 16))
    for _ in range(2):
        hidden = layers.LayerNormalization()(hidden + layers.MultiHeadAttention(2, 8)(hidden, hidden))
        hidden = layers.LayerNormalization()(hidden + layers.Dense(16)(layers.Dense(32, "gelu")(hidden)))
    model = keras.Model(tokens, layers.Dense(10)(layers.GlobalAveragePooling1D()(hidden)))
    optimizer = keras.optimizers.Adam()
    optimizer.build(model.trainable_variables)
    return model, optimizer


def _record(kind: str, root: str) -> list[float]:
    """Returns the time at which each step had ended."""
    import tensorflow as tf

    writer = tf.debugging.experimental.enable_dump_debug_info(root, "FULL_HEALTH", -1)
    model, optimizer = small_transformer()

    def train_step(sharpness: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            x = tf.random.normal((4, 8, 16))
            if kind == "masked":
                x = tf.nn.softmax(tf.where(np.tri(8, dtype=bool), tf.matmul(x, x, transpose_b=True), -np.inf)) @ x
            loss = -tf.reduce_mean(tf.math.log(tf.nn.softmax(model(x) * sharpness)))
        variables = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        return loss

    before, after = (_DEAD_FROM, _REPEATED_STEPS + 2) if kind == "dead" else (_REPEATED_STEPS + 1, 0)
    calm, sharp = tf.constant(1.0), tf.constant(1e4)
    step, ends = train_step if kind == "eager" else tf.function(train_step), []
    for sharpness in [calm] * before + [sharp] + [calm] * after:
        step(sharpness)
        ends.append(time.time())
    writer.FlushNonExecutionFiles()
    writer.FlushExecutionFiles()
    return ends


def payloads_of(path: Path) -> list[bytes]:
    data, offset, found = path.read_bytes(), 0, []
    while offset < len(data):
        (length,) = struct.unpack_from("<Q", data, offset)
        found.append(data[offset + 12 : offset + 12 + length])
        offset += length + 16
    return found


def _wall_time(payload: bytes) -> float:
    return struct.unpack_from("<d", payload, 1)[0]


def _framed(payloads: list[bytes], delay: float) -> bytes:
    parts = []
    for payload in payloads:
        moved = payload[:1] + struct.pack("<d", _wall_time(payload) + delay) + payload[9:]
        for part in (struct.pack("<Q", len(moved)), moved):
            parts += [part, struct.pack("<I", masked_crc(part))]
    return b"".join(parts)


def _delayed_copies(payloads: list[bytes], delays: list[float]) -> Iterator[np.ndarray]:
    """As `_framed`, many times faster. A CRC is linear, so each byte of the time adds its own share to it."""
    data = np.frombuffer(_framed(payloads, 0), np.uint8).copy()
    lengths = np.array([len(payload) for payload in payloads], np.int64)
    ends, (distinct, kinds) = np.cumsum(lengths + 16), np.unique(lengths, return_inverse=True)
    shares = np.zeros((len(distinct), 8, 256), np.uint32)
    for kind, place, byte in np.ndindex(shares.shape):
        rest = bytes(distinct[kind] - place - 2)
        shares[kind, place, byte] = google_crc32c.value(bytes([byte]) + rest) ^ google_crc32c.value(b"\0" + rest)
    timeless = np.array([google_crc32c.value(payload[:1] + bytes(8) + payload[9:]) for payload in payloads], np.uint32)
    times = np.array([_wall_time(payload) for payload in payloads], "<f8")
    for delay in delays:
        unaligned(data.data, "<f8")[ends - lengths - 3] = moved = times + delay
        octets = moved.view(np.uint8).reshape(-1, 8)
        crcs = timeless ^ np.bitwise_xor.reduce(shares[kinds[:, None], np.arange(8), octets], axis=1)
        unaligned(data.data, "<u4")[ends - 4] = (crcs >> 15 | crcs << 17) + np.uint32(0xA282EAD8)
        yield data


def _with_new_tensors(payloads: list[bytes], per_round: int, round_number: int) -> Iterator[bytes]:
    """Each round makes tensors of its own, and shares only the older ones, such as variables."""
    from tensorflow.core.protobuf.debug_event_pb2 import DebugEvent

    events = [DebugEvent.FromString(payload) for payload in payloads]
    made = [tensor for event in events[:per_round] for tensor in event.execution.output_tensor_ids]
    least, shift = min(made), round_number * (max(made) - min(made) + 1)
    for event in events:
        for ids in (event.execution.input_tensor_ids, event.execution.output_tensor_ids):
            ids[:] = [tensor + shift * (tensor >= least) for tensor in ids]
        yield event.SerializeToString()


def make_dump(kind: str, out: Path, wanted: int) -> None:
    with tempfile.TemporaryDirectory() as root:
        ends = _record(kind, root)
        files = [next(Path(root).glob(f"*.{suffix}")) for suffix in ("execution", "graph_execution_traces")]
        executions, traces = streams = [payloads_of(path) for path in files]
        unfinished = shutil.copytree(root, out.with_name(f"{out.name}.unfinished"), dirs_exist_ok=True)
    start, end, counted = ends[-_REPEATED_STEPS - 2], ends[-2], executions if kind == "eager" else traces
    per_round = sum(start < _wall_time(event) <= end for event in counted)
    rounds = max(1, -((len(counted) - wanted) // per_round) + 1)
    for path, payloads in zip(files, streams, strict=True):
        first, last = (bisect.bisect_right(payloads, moment, key=_wall_time) for moment in (start, end))
        with (unfinished / path.name).open("wb") as file:
            file.write(_framed(payloads[:first], 0))
            delays = [index * (end - start) for index in range(rounds)]
            if kind == "eager" and payloads:
                for index, delay in enumerate(delays):
                    repeated = payloads[first : last if index < rounds - 1 else None]
                    file.write(_framed(list(_with_new_tensors(repeated, last - first, index)), delay))
            elif payloads:
                file.writelines(_delayed_copies(payloads[first:last], delays))
                file.write(_framed(payloads[last:], delays[-1]))
    unfinished.rename(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=[*KINDS, "eager"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--traces", type=int, default=1_000_000)
    options = parser.parse_args()
    make_dump(options.kind, options.out, options.traces)
