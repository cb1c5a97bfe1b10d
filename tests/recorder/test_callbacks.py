"""`tfdbg.op_callback`."""

import pytest

from .inside import run

WATCHER = """
    Seen = collections.namedtuple("Seen", "op_type inputs attrs outputs op_name graph")

    class Watcher(list):
        def __call__(self, op_type, inputs, attrs, outputs, op_name=None, graph=None):
            self.append(Seen(op_type, inputs, attrs, outputs, op_name, graph))

        @property
        def types(self):
            return [seen.op_type for seen in self]

    watcher = Watcher()
"""


def test_eager_ops(record):
    run(
        record,
        WATCHER,
        """
        x, v = tf.constant([[2.0]]), tf.Variable([[1.0]])
        with tfdbg.op_callback(watcher):
            y = tf.matmul(x, x, transpose_a=True)
            tf.raw_ops.AssignVariableOp(resource=v.handle, value=y)
            with tf.GradientTape() as tape:
                tape.watch(x)
                z = tf.sin(x)
            tape.gradient(z, x)
        tf.tan(x)
        product, write = watcher[:2]
        assert (product.op_type, product.op_name, product.graph) == ("MatMul", None, None)
        assert product.inputs[0] is x and product.outputs[0] is y
        assert dict(zip(product.attrs[::2], product.attrs[1::2]))["transpose_a"] is True
        assert write.op_type == "AssignVariableOp" and not write.outputs
        assert "Cos" in watcher.types and "Tan" not in watcher.types
        """,
    )


@pytest.mark.parametrize(
    "beside",
    [
        "contextlib.nullcontext()",
        "tfdbg.record(sys.argv[1])",
        "tfdbg.check_numerics()",
        "dumping()",
        "dumping('NO_TENSOR', module=tf.debugging.experimental)",
    ],
)
def test_graph_construction_and_calls(record, beside):
    run(
        record,
        WATCHER,
        f"""
        @tf.function
        def wave(x):
            assert isinstance(tf.raw_ops.Unpack(value=x, num=2), list)
            return tf.sin(x, name="crest")

        x = tf.constant([1.0, 2.0])
        with {beside}, tfdbg.op_callback(watcher):
            y = wave(x)
            wave(x)
        (built,) = [seen for seen in watcher if seen.op_type == "Sin"]
        assert (built.op_name, built.graph.name, built.inputs[0].name) == ("crest", "wave", "x:0")
        first, second = [seen for seen in watcher if seen.graph is None]
        assert first.op_type == second.op_type == wave.get_concrete_function(x).name.decode()
        assert [one is x for one in first.inputs] == [one is y for one in first.outputs] == [True]
        assert all(isinstance(seen.op_type, str) for seen in watcher)
        """,
    )


def test_control_flow_pipelines_and_v1_graphs(record):
    run(
        record,
        WATCHER,
        """
        @tf.function
        def f(x):
            while x < 9:
                x = tf.square(x) if x > 1 else tf.exp(x)
            return x

        with tfdbg.op_callback(watcher):
            f(tf.constant(0.5))
            list(tf.data.Dataset.range(2).map(tf.negative))
            with tf.Graph().as_default() as graph:
                tf.cos(tf.compat.v1.placeholder(tf.float32))
        graphs = {seen.op_type: seen.graph for seen in watcher}
        assert "cond_true" in graphs["Square"].name and "cond_false" in graphs["Exp"].name
        assert "Dataset_map" in graphs["Neg"].name and graphs["Cos"] is graph
        assert graphs["IteratorGetNext"] is None
        """,
    )


def test_replacements_compose_from_the_outside_in(record):
    run(
        record,
        WATCHER,
        """
        def changing(change):
            def callback(op_type, inputs, attrs, outputs, op_name=None, graph=None):
                return [change(outputs[0])] if op_type == "Abs" else None

            return tfdbg.op_callback(callback)

        f = tf.function(lambda x: tf.abs(x))
        with changing(lambda y: y + 1), tfdbg.op_callback(watcher), changing(lambda y: y * 10):
            assert f(tf.constant(-2.0)) == 30
            assert tf.abs(-2.0) == 2
        assert f(tf.constant(-3.0)) == 40
        assert "AddV2" not in watcher.types and "Mul" not in watcher.types
        assert watcher[watcher.types.index("Abs")].outputs[0].op.type == "AddV2"

        with changing(lambda y: tf.cast(y, tf.float64)), dumping() as folder:
            assert tf.function(lambda z: tf.abs(z))(tf.constant(1.0)).dtype == tf.float64
        assert Dump(folder).traced == ["Abs", "Cast"]
        """,
    )


def test_nesting_and_threads(record):
    run(
        record,
        WATCHER,
        """
        inner, other, together = Watcher(), Watcher(), threading.Barrier(2)

        def watched():
            with tfdbg.op_callback(other):
                together.wait(), tf.exp(1.0), together.wait()

        with tfdbg.op_callback(watcher):
            with tfdbg.op_callback(inner), tfdbg.op_callback(inner):
                tf.sin(1.0)
            in_threads(watched, lambda: (together.wait(), tf.tan(1.0), together.wait()))
            tf.cos(1.0)
        assert (watcher.types, inner.types, other.types) == (["Sin", "Cos"], ["Sin", "Sin"], ["Exp"])
        """,
    )


def test_errors(record):
    run(
        record,
        """
        for no_callable in (None, 3, "name"):
            assert "callable" in error_of(lambda: tfdbg.op_callback(no_callable), ValueError)

        def under(callback, action):
            def attempt():
                with tfdbg.op_callback(callback):
                    action()

            return attempt

        def traced():
            tf.function(lambda x: tf.sin(x))(tf.constant(1.0))

        def twice(op_type, inputs, attrs, outputs, op_name=None, graph=None):
            return [*outputs, *outputs] if op_type == "Sin" else None

        def bare(op_type, inputs, attrs, outputs, op_name=None, graph=None):
            return outputs[0] if op_type == "Sin" else None

        assert "returned 2 tensors" in error_of(under(twice, traced), ValueError)
        assert "number of outputs" in error_of(under(bare, traced), ValueError)
        assert "number of outputs" in error_of(under(twice, lambda: tf.sin(1.0)), ValueError)
        assert "zero" in error_of(under(lambda *args, **kwargs: 1 / 0, lambda: tf.sin(1.0)), ZeroDivisionError)
        traced()
        assert tf.sin(0.0) == 0
        """,
    )
