"""What the drop-in writes, as TensorFlow's reader sees it, beside what TensorFlow's recorder writes."""

import pytest

from ..support.cases import SOURCES, check
from ..support.dumps import diagnose
from .inside import run

PROGRAMS = {
    "eager": """
        def program():
            x = tf.constant([1.0, 0.0, -1.0])
            v = tf.Variable(x)
            v.assign_add(x)
            tf.unique(tf.math.log(x) * v)
            tf.strings.as_string(tf.cast(x, tf.float16) > 0)
            tf.identity(x) + 1
            tf.zeros([1, 2, 1, 2, 1, 2, 3], tf.float64), tf.zeros([0, 2]) + 1
    """,
    "nested functions": """
        def program():
            c, v = tf.constant(3.0), tf.Variable(2.0)

            @tf.function
            def inner(x):
                return tf.math.log(x * c)

            @tf.function
            def outer(x, y):
                return tf.sin(inner(x + y)) * v + inner(y) + c, tf.argmax(x) > 0

            outer(tf.constant([1.0, 2.0]), tf.constant([0.0, 2.0]))
    """,
    "control flow": """
        def program():
            c, v = tf.constant(3.0), tf.Variable(2.0)

            @tf.function
            def f(x, n):
                for i in tf.range(n):
                    if i % 2 == 0:
                        x = x * c
                    else:
                        x = x - 1
                return tf.switch_case(n - 2, [lambda: x + 1, lambda: x * v])

            f(tf.constant(1.0), tf.constant(3))
    """,
    "gradients": """
        def program():
            @tf.custom_gradient
            def doubled(x):
                return x * 2, lambda upstream: upstream * 3

            def slope(x):
                with tf.GradientTape() as tape:
                    tape.watch(x)
                    y = tf.sqrt(doubled(x))
                return tape.gradient(y, x)

            slope(tf.constant([0.0, 4.0]))
            tf.function(slope)(tf.constant([0.0, 4.0]))
    """,
    "tf.data": """
        def program():
            c = tf.constant(2.0)
            logs = tf.data.Dataset.from_tensor_slices([1.0, 0.0]).map(lambda x: tf.math.log(x) * c)
            list(logs.filter(lambda y: y + 1 < 9))
            logs.reduce(0.0, lambda total, z: total + z)
    """,
    "sparse": """
        def program():
            def product(s):
                return tf.sparse.sparse_dense_matmul(s, tf.ones([2, 2]))

            s = tf.SparseTensor([[0, 0], [1, 1]], [1.0, 2.0], [2, 2])
            product(s), tf.function(product)(s)
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.thorough(but=["eager", "control flow"])
def test_agrees_with_tensorflow_in_every_mode(record, name):
    run(record, PROGRAMS[name], "for mode in MODES: assert assert_agreement(program, mode).executions")


def test_filters_agree_with_tensorflow(record):
    run(
        record,
        """
        def program():
            def work(x):
                values, places = tf.unique(x)
                return tf.math.log(tf.reduce_sum(values)), tf.reduce_sum(places)

            work(tf.constant([2.0, 2.0, 3.0])), tf.function(work)(tf.constant([2.0, 2.0, 3.0]))

        for filters, traced in [
            ({"op_regex": "Lo|um"}, ["Log"]),
            ({"tensor_dtypes": ["float32", tf.float64]}, ["Unique", "Sum", "Log"]),
            ({"tensor_dtypes": lambda dtype: dtype.is_integer, "op_regex": "Uni|Sum"}, ["Unique", "Sum"]),
            ({"tensor_dtypes": (tf.bool,)}, []),
        ]:
            for mode in ("SHAPE", "FULL_TENSOR"):
                assert assert_agreement(program, mode, **filters).traced == traced
        """,
    )


def test_every_iteration_is_written_in_order(record):
    run(
        record,
        """
        @tf.function
        def root(x):
            return tf.sqrt(x)

        @tf.function
        def f(x):
            x = tf.abs(x)
            for _ in tf.range(150):
                x = tf.square(root(x)) + 1
                for _ in tf.range(2):
                    x = tf.negative(x)
            return tf.sin(x)

        dump = dump_of(lambda: f(tf.constant(1.0)), "FULL_TENSOR", op_regex="Abs|Sq|Neg|Sin")
        assert dump.traced == ["Abs", *["Sqrt", "Square", "Neg", "Neg"] * 150, "Sin"]
        np.testing.assert_allclose(dump.values("Square"), np.arange(1, 151), rtol=1e-4)
        assert dump.traces[1].graphs == ("", "f", "while_body", "root")
        times = [trace.wall_time for trace in dump.reader.graph_execution_traces(digest=True)]
        assert times == sorted(times)
        """,
    )


@pytest.mark.thorough
def test_xla_gives_what_tensorflow_writes_without_it(record):
    run(
        record,
        """
        def program(compiled, nested=False):
            v = tf.Variable([1.0, 0.0, -1.0])

            @tf.function(jit_compile=compiled)
            def f(x):
                y = tf.math.log(x * v)
                v.assign(x)
                return y, tf.reduce_sum(tf.cast(x > 0, tf.int32))

            (tf.function(lambda x: f(x)) if nested else f)(tf.constant([1.0, 1.0, 1.0]))
            assert v.numpy().tolist() == [1, 1, 1]

        for mode, nested in [*((mode, False) for mode in MODES), ("FULL_TENSOR", True)]:
            ours = dump_of(lambda: program(True, nested), mode)
            theirs = dump_of(lambda: program(False, nested), mode, module=tf.debugging.experimental)
            assert_same(ours.traces, theirs.traces)
            assert_same(ours.alerts, theirs.alerts)
            assert ours.traced[:3] == ["ReadVariableOp", "Mul", "Log"]
        """,
    )


def test_xla_still_compiles_and_its_loops_are_traced(record):
    run(
        record,
        """
        @tf.function(jit_compile=True)
        def grow(x):
            for _ in tf.range(100):
                x = tf.square(x)
            return tf.sin(x)

        for mode in ("FULL_HEALTH", "FULL_TENSOR"):
            dump = dump_of(lambda: grow(tf.constant([1.5, 1.0])), mode, op_regex="Square|Sin")
            assert dump.traced[-1] == "Sin"
            assert [alert[0] for alert in dump.alerts].count("Square") == dump.traced.count("Square") - 7 > 0

        refused = tf.function(lambda x: tf.strings.as_string(x), jit_compile=True)
        with dumping():
            assert "XLA" in error_of(lambda: refused(tf.constant(1.0)))
        """,
    )


def test_odd_dtypes_never_crash(record):
    run(
        record,
        """
        from tensorflow.python.framework import dtypes

        def work(x):
            results = [tf.cast(x, dtypes.float8_e4m3fn), tf.cast(x, tf.bfloat16), tf.cast(x, tf.uint64)]
            results.append(tf.cast(tf.cast(x, tf.int8), dtypes.int4))
            results.append(tf.quantization.quantize(x, 0.0, 4.0, tf.quint8).output)
            results += [tf.math.log(tf.complex(x, x)), tf.strings.as_string(x)]
            return [*results, tf.TensorArray(tf.float32, 2).unstack(x).stack()]

        x = tf.constant([0.0, 2.0])
        function, expected = tf.function(work), repr(work(x))
        for mode in MODES:
            with dumping(mode) as folder:
                assert repr(work(x)) == repr(function(x)) == expected
            dump = Dump(folder)
            assert "Log" in dump.traced
            assert [alert[0] for alert in dump.alerts].count("Log") == 2 * mode.endswith("HEALTH")
        assert dump.values("AsString") == [[b"0.000000", b"2.000000"]]
        """,
    )


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.thorough(but=[False])
def test_keras_trains_to_the_same_weights(record, compiled):
    run(
        record,
        f"""
        import keras

        def train():
            keras.utils.set_random_seed(1)
            model = keras.Sequential([keras.Input([3]), keras.layers.Dense(4, "tanh"), keras.layers.Dense(1)])
            model.compile("sgd", "mse", jit_compile={compiled})
            model.fit(np.ones([6, 3]), np.ones([6, 1]), batch_size=2, verbose=0)
            return model.get_weights()

        with dumping() as folder:
            weights = train()
        for ours, plain in zip(weights, train()):
            np.testing.assert_allclose(ours, plain, rtol=1e-6, atol=1e-8)
        dump = Dump(folder)
        assert dump.traced.count("Tanh") == dump.traced.count("TanhGrad") == 3
        assert not dump.alerts
        """,
    )


def test_each_replica_is_traced_on_its_device(record):
    run(
        record,
        """
        cpu, = tf.config.list_physical_devices("CPU")
        tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
        strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])

        def step():
            context = tf.distribute.get_replica_context()
            return context.all_reduce("sum", tf.math.log(tf.cast(context.replica_id_in_sync_group, tf.float32)))

        dump = dump_of(lambda: (strategy.run(step), tf.function(lambda: strategy.run(step))()), "FULL_TENSOR")
        eager = [(one.devices[0][-5:], one.values) for one in dump.executions if one.op_type == "Log"]
        assert eager == [("CPU:0", [-np.inf]), ("CPU:1", [0])]
        traces = [trace for trace in dump.reader.graph_execution_traces() if trace.op_type == "Log"]
        assert [trace.device_name[-5:] for trace in traces] == ["CPU:0", "CPU:1"]
        assert dump.values("Log") == [-np.inf, 0]
        """,
    )


def test_stacks_and_sources_lead_to_the_program(record):
    run(
        record,
        """
        @tf.function
        def f(x):
            return tf.sin(x)  # built

        reader = dump_of(lambda: f(tf.constant(1.0))).reader  # called
        (op,), (call,) = reader.graph_op_digests("Sin"), reader.executions()
        stacks = reader.read_graph_op_creation_stack_trace(op), reader.read_execution_stack_trace(call)
        for (host, frames), marker in zip(stacks, ("# built", "# called")):
            path, line, _ = [frame for frame in frames if frame[0] == __file__][-1]
            assert reader.source_lines(host, path)[line - 1].endswith(marker)
        assert reader.tensorflow_version() == tf.__version__
        (root,) = reader.outermost_graphs()
        assert root.inner_graph_ids == [call.graph_id] == [op.graph_id]
        assert reader.graph_by_id(op.graph_id).get_op_consumers("x") == [(0, op.op_name, 0)]
        """,
    )


@pytest.mark.parametrize(
    "case",
    [
        *("eager_decoy_then_gradient", "nan_argument", "where_gradient", "attention_mask", "half_cast"),
        *("cond_in_nested_while", "while_gradient_root", "interleaved_stages", "mirrored_replicas"),
        *("v1_loop_and_cond", "worker_thread", "eager_entropy_decoys"),
    ],
)
@pytest.mark.thorough(but=["eager_decoy_then_gradient", "cond_in_nested_while", "v1_loop_and_cond"])
def test_case_is_diagnosed(record, case):
    check(diagnose(record.program(SOURCES[case], recorder="drop-in")), SOURCES[case], "stock")


def test_a_block_of_traces_is_written_as_each_of_them_would_be(record):
    """Also with changing shapes, large and empty tensors, and a buffer that cuts a block in two."""
    run(
        record,
        """
        from tensorboard_plugin_tfdbg.recorder.core.trace_blocks import BlockPlan
        from tensorboard_plugin_tfdbg.store.reader import RunReader

        def program():
            @tf.function(input_signature=[tf.TensorSpec([None, 1000]), tf.TensorSpec(None)])
            def f(x, y):
                return tf.reduce_sum(tf.nn.relu(tf.transpose(x * [0.5]) - 1)) * 0, -tf.reshape(y + 1, [-1])

            for rows in (3, 0, 40, 3):
                x = np.arange(-500, rows * 1000 - 500, dtype="float32").reshape(rows, 1000)
                f(x, np.ones([rows] * 2, "float32"))

        def healths(*settings):
            with dumping(*settings) as folder:
                program()
            reader = RunReader(tfdbg.open_logdir(folder)["."]._location)
            list(reader.read())
            recording = reader.snapshot()
            return recording.trace_healths(list(range(len(recording.traces))))

        for mode in MODES[:-1]:
            assert_agreement(program, mode)
        settings = [(mode, buffer) for mode in MODES[:-1] for buffer in (-1, 17)]
        in_blocks = [healths(*one) for one in settings]
        BlockPlan.of = lambda *arguments: None
        for one, found in zip(settings, in_blocks):
            assert found == healths(*one) and len(found) >= 17, one
        """,
    )
