"""The design suits a GPU, as far as can be told without one. The wheel's kernel registry knows the GPU's kernels."""

import pytest

from ..support.dumps import diagnose, line_of
from ..support.recorder import printed
from .inside import run

WATCHING = """
from tensorflow.python.framework import kernels
from tensorboard_plugin_tfdbg.recorder.tensorflow import internals
from tensorboard_plugin_tfdbg.recorder.tensorflow.instrument import measuring
from tensorboard_plugin_tfdbg.recorder.tensorflow.instrument import copies

graphs = []  # The nodes of each, in order.

def noting(name, nodes_in):
    original = getattr(internals, name)

    def noted(*arguments):
        graphs.extend(list(nodes) for nodes in nodes_in(arguments[-1]))
        return original(*arguments)

    setattr(internals, name, noted)

noting("add_functions", lambda definitions: (one.node_def for one in definitions))
noting("add_functions_to_graph", lambda definitions: (one.node_def for one in definitions))
noting("add_nodes", lambda nodes: [nodes])

def gpu_kernel(node):
    def allows(constraint):
        attr = node.attr[constraint.name]
        return set(attr.list.type or [attr.type]) <= set(constraint.allowed_values.list.type)

    found = [one for one in kernels.get_registered_kernels_for_op(node.op).kernel if one.device_type != "CPU"]
    found = [one for one in found if one.device_type in ("GPU", "DEFAULT") and not one.label]
    return next((one for one in found if all(map(allows, one.constraint))), None)

def inputs_of(node):
    # Each with the name of its parameter.
    parameters = internals.op_definition(node.op).input_arg
    lengths = [node.attr[one.number_attr].i if one.number_attr else 1 for one in parameters]
    names = [one.name for one, length in zip(parameters, lengths) for _ in range(length)]
    return [(name, source.split(":")[0]) for name, source in zip(names, node.input) if source[0] != "^"]

def complaints(nodes):
    # Gives how many letters a graph sends, or raises. No op of ours may need on the host what the device computed.
    ours, on_host = {node.name: node for node in nodes if node.name.startswith("tfdbg_probe/")}, set()
    for node in ours.values():
        if node.device == "/device:CPU:0":
            sources = [ours.get(source) for _, source in inputs_of(node) if source not in on_host]
            # Only a log, or whether one is bad, may go there.
            assert all(one is not None and one.op in ("ConcatV2", "Any", "Const") for one in sources), node
            on_host.add(node.name)
            continue
        kernel = gpu_kernel(node)
        assert kernel is not None, f"A GPU has no kernel for {node}"
        for name, source in inputs_of(node):
            is_ready = source in on_host or (source in ours and ours[source].op == "Const")
            is_ready |= name == "resource" or (node.op == "Shape" and node.attr["T"].type == tf.int32)  # Always there.
            assert name not in kernel.host_memory_arg or is_ready, f"The host waits for {node}"
    return sum(node.op == "SerializeTensor" for node in ours.values())

def check_graphs():
    assert sum(map(len, graphs)) > 20
    letters = sum(map(complaints, graphs))
    graphs.clear()
    return letters

def loss_of(x, weights):
    hidden = tf.nn.softmax(tf.cast(tf.cast(x @ weights, tf.float16), tf.float32))
    narrow = tf.cast(tf.exp(tf.cast(hidden, tf.bfloat16)), tf.float32)
    return -tf.reduce_mean(tf.math.log(narrow) / tf.sqrt(tf.abs(tf.complex(hidden, hidden))))

def make_step(looping=False, **options):
    weights = tf.Variable(tf.ones([200, 200]))

    @tf.function(input_signature=[tf.TensorSpec([None, 200])], **options)
    def step(x):
        for _ in tf.range(2) if looping else [0]:
            with tf.GradientTape() as tape:
                loss = loss_of(x, weights)
            weights.assign_sub(tape.gradient(loss, weights))
        return tf.reduce_sum(weights)

    return lambda: step(np.ones([100, 200], "float32"))
"""


def test_every_probe_runs_on_the_device(record):
    run(
        record,
        WATCHING,
        """
        with tfdbg.record(new_folder()):
            make_step()(), make_step(looping=True)()
            assert check_graphs() == 0
            copies.FEW_TENSORS = 0
            make_step()()
            assert check_graphs() == 0
        for mode in MODES[:-1]:
            with dumping(mode):
                make_step()()
            assert check_graphs() == 1
        tf.config.experimental.enable_op_determinism()  # The GPU's kernel that counts would then raise.
        with dumping():
            make_step()()
        assert "DebugNumericSummaryV2" not in [node.op for nodes in graphs for node in nodes]
        assert check_graphs() == 1
        """,
    )


def test_a_session_fetches_one_small_vector(record):
    run(
        record,
        WATCHING,
        """
        v1 = v1_mode()
        x, weights = v1.placeholder(tf.float32, [None, 200]), v1.Variable(tf.ones([200, 200]))
        train, session = v1.train.AdamOptimizer().minimize(loss_of(x, weights)), v1.Session()
        session.run(v1.global_variables_initializer())
        fetched, call = [], session._call_tf_sessionrun
        session._call_tf_sessionrun = lambda *arguments: fetched.append(call(*arguments)) or fetched[-1]
        for recording in (lambda: tfdbg.record(new_folder()), dumping):
            with recording():
                for _ in range(2):
                    fetched.clear()
                    session.run(train, {x: np.ones([100, 200])})
                ((log,),) = fetched
            assert log.ndim == 1 and log.size < 2000
            assert check_graphs() == 0
        """,
    )


@pytest.mark.thorough
def test_xla_gets_no_conditional(record):
    run(
        record,
        WATCHING,
        """
        with tfdbg.record(new_folder()):
            for copies.FEW_TENSORS in (1000, 0):
                make_step(jit_compile=True)()
        types = {node.op for nodes in graphs for node in nodes}
        assert "XlaVariadicReduceV2" in types and not types & {"If", "StatelessIf", "Case", "While", "StatelessWhile"}
        """,
    )


def test_eager_tensors_are_reduced_where_they_are(record):
    run(
        record,
        WATCHING,
        """
        from tensorboard_plugin_tfdbg.formats.health import health_of_array

        measuring.is_on_accelerator = lambda tensor: True
        for dtype in (tf.float16, tf.bfloat16, tf.float32, tf.float64):
            for values in ([], 3, [[0, -2], [5, 5]], [np.nan, -np.inf, np.inf, -1, 0, 2, 2], [np.inf], [-np.inf] * 9):
                tensor = tf.cast(np.array(values, float), dtype)
                assert measuring.health_of_tensor(tensor) == health_of_array(tensor.numpy(), dtype.name), tensor
        assert not measuring.health_of_tensor(tf.complex([1.0], [np.nan])).finite
        assert check_graphs() == 0

        sizes, array_of = [], internals.array_of
        internals.array_of = lambda tensor: sizes.append(tensor.shape.num_elements()) or array_of(tensor)
        x, function = tf.ones([300, 300]), tf.function(lambda x: (x + 1, tf.exp(x), tf.reduce_sum(x)))
        with tfdbg.record(sys.argv[1]):
            function(x)
            assert len(sizes) == 1
            tf.math.log(x @ x - 300)
            assert max(sizes) < 200  # Once there is harm, the batch is fetched.
        (finding,) = tfdbg.open_logdir(sys.argv[1])["."].diagnose().findings
        assert (finding.op_type, finding.path[0].health.neg_inf) == ("Log", 90_000)
        """,
    )


def test_scratch_outputs_raise_no_alarm(record):
    """A CPU has no cuDNN, and its batch norm happens to fill all outputs. So stand-ins fill them with NaN."""
    dump = record.own(
        """
        import numpy as np, tensorflow as tf
        from tensorboard_plugin_tfdbg.recorder.tensorflow import internals
        from tensorboard_plugin_tfdbg.recorder.tensorflow.instrument import copies
        from tensorboard_plugin_tfdbg.recorder.tensorflow.instrument import nodes

        # The shapes of the outputs that are filled. The others are scratch.
        FILLED = {
            "CudnnRNNV3": {0: (2, 2, 3), 1: (1, 2, 3)},
            "CudnnRNNBackpropV3": {0: (2, 2, 3), 1: (1, 2, 3), 3: (72,)},
            "FusedBatchNormV3": {0: (1, 2, 2, 3)},
            "FusedBatchNormGradV3": {0: (1, 2, 2, 3), 1: (3,), 2: (3,)},
        }
        add_functions, replaced = internals.add_functions, set()

        def with_stand_ins(definitions):
            for definition in definitions:
                builder, renamed = nodes.Nodes(definition.node_def), {}
                for node in [node for node in definition.node_def if node.op in FILLED]:
                    for slot, output in enumerate(internals.op_definition(node.op).output_arg):
                        dtype, shape = tf.as_dtype(output.type or tf.float32), FILLED[node.op].get(slot)
                        value = builder.constant(1 if shape or dtype.is_integer else np.nan, dtype)
                        shape = shape or (() if output.name in ("output_c", "input_c_backprop") else (3,))
                        filled = builder.add("Fill", builder.integers(*shape), value, T=dtype)
                        renamed[f"{node.name}:{output.name}:0"] = filled
                    replaced.add(node.op)
                    node.CopyFrom(type(node)(name=node.name, op="NoOp"))
                for node in definition.node_def:
                    node.input[:] = [renamed.get(name, name) for name in node.input]
                definition.ret.update({name: renamed.get(source, source) for name, source in definition.ret.items()})
            add_functions(definitions)

        internals.add_functions = with_stand_ins
        scale, weights = tf.Variable(tf.ones(3)), tf.Variable(tf.ones(72))

        def layers(x):
            x = tf.compat.v1.nn.fused_batch_norm(x, scale, scale)[0][0]
            state = tf.zeros([1, 2, 3])
            return tf.raw_ops.CudnnRNNV3(
                input=x, input_h=state, input_c=0.0, params=weights, sequence_lengths=[2, 2], rnn_mode="gru"
            )[0]

        def gradients(forward, x):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(forward(x))
            return tape.gradient(loss, [scale, weights])

        x = tf.ones([1, 2, 2, 3])
        for copies.FEW_TENSORS in (1000, 0):
            tf.function(lambda: gradients(layers, x))()
            tf.function(lambda: gradients(tf.function(layers), x))()
            gradients(tf.function(layers), x)
        assert replaced == set(FILLED)
        """
    )
    assert "tfdbg:" not in printed(dump)
    assert (diagnose(dump).verdict, diagnose(dump).notes) == ("clean", ())


@pytest.mark.parametrize("recorder", ["record", "few probes"])
@pytest.mark.thorough(but=["record"])
def test_auto_clustering_does_not_hide_a_nan(record, recorder):
    source = """
        import os
        os.environ["TF_XLA_FLAGS"] = "--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit"
        del os.environ["XLA_FLAGS"]
        import numpy as np, tensorflow as tf

        weights = tf.Variable(tf.ones([100_000]))

        @tf.function
        def step(x):
            logs = tf.math.log(x * weights + 1)  # origin
            return tf.reduce_mean(tf.square(logs) * 2 + 1)

        for number in range(6):
            x = np.ones(100_000, "float32")
            x[777] = -5 if number == 5 else 1
            print(step(x))
        """
    (finding,) = diagnose(record.program(source, None, recorder=recorder)).findings
    assert (finding.op_type, finding.line, finding.harmful) == ("Log", line_of(source, "# origin"), True)


def test_a_tpu_is_refused(record):
    output = record.check(
        """
        import sys, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg

        step = tf.function(lambda x: tf.raw_ops.TPUReplicatedInput(inputs=[x]) + 1)
        with tfdbg.record(sys.argv[1]):
            try:
                step(tf.constant(1.0))
            except tf.errors.InvalidArgumentError as error:  # There is no TPU here.
                print("tfdbg" in error.message)
        """
    )
    assert "it runs unchanged and only its results are checked (it runs on a TPU" in output
    assert output.endswith("False\n")
