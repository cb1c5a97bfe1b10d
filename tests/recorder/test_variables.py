"""What happens to variables is seen where it happens, and their odd uses end no program."""

import pytest

from ..support.dumps import diagnose, line_of
from ..support.recorder import printed

both_ways = pytest.mark.parametrize("recorder", ["record", "few probes"])
TF1 = "import numpy as np, tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\n"


@both_ways
def test_the_last_update_may_overflow(record, recorder):
    source = """
        import tensorflow as tf

        total = tf.Variable([0.0, 0.0], dtype=tf.float16)

        @tf.function
        def add(x):
            total.assign_add(x * 2)  # origin

        for _ in range(4):
            add(tf.constant([10_000, 1], tf.float16))
        """
    (finding,) = diagnose(record.program(source, None, recorder=recorder)).findings
    assert (finding.harmful, finding.line, finding.step) == (True, line_of(source, "# origin"), 3)


@pytest.mark.parametrize("recorder", ["record", "drop-in"])
def test_a_tf1_variable_that_is_updated_in_place_is_not_blamed(record, recorder):
    source = f"""{TF1}
x = tf.placeholder(tf.float32, [64])
logs = tf.log(x)  # origin
average, weights = tf.Variable(tf.zeros([64]), trainable=False), tf.Variable(tf.ones([64]))
train = tf.train.GradientDescentOptimizer(0.01).minimize(tf.reduce_sum(tf.square(weights - logs)))
step = tf.group(train, tf.assign_sub(average, 0.1 * (average - logs)))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for value in (1, 1, 1, -1):
        session.run(step, {{x: np.full([64], value)}})
"""
    (finding,) = diagnose(record.program(source, recorder=recorder)).findings
    assert (finding.op_type, finding.line, finding.step) == ("Log", line_of(source, "# origin"), 3)


@both_ways
def test_a_variable_argument_may_have_any_shape(record, recorder):
    source = """
        import tensorflow as tf

        @tf.function(reduce_retracing=True)
        def decay(variables):
            variables[0].assign_sub(variables[0] * tf.tanh(variables[0]) / 2)

        for shape in [(2, 3), (3,), (3, 2), (), (2, 2, 2)]:
            decay([tf.Variable(tf.ones(shape))])
        """
    assert diagnose(record.program(source, None, recorder=recorder)).verdict == "clean"


def test_a_tf1_graph_may_be_reshaped_and_checked(record):
    dump = record.own(
        f"""{TF1}
variable, x = tf.Variable([[1.0]]), tf.placeholder(tf.float32, [None])
reshape, doubled = tf.assign(variable, [1.0, 2.0], validate_shape=False), variable * 2 + tf.reduce_sum(x * 2)
with tf.Session() as session:
    session.run(reshape)
    print(session.run(doubled, {{x: []}}))
    session.run(tf.add_check_numerics_ops(), {{x: []}})  # The minimum of nothing, in a probe, is Inf.
"""
    )
    assert "[2. 4.]" in printed(dump)
    assert diagnose(dump).verdict == "clean"


def test_a_sessions_callable_is_never_clean(record):
    dump = record.own(
        f"""{TF1}
variable = tf.Variable(-1.0)
with tf.Session() as session:
    session.run(variable.initializer)
    session.make_callable(tf.assign(variable, tf.log(variable)))()
"""
    )
    assert diagnose(dump).verdict == "unknown"
    assert "through a callable" in diagnose(dump).notes[0]


@both_ways
def test_a_failed_check_is_looked_into_with_the_variables_from_before(record, recorder):
    source = """
        import tensorflow as tf

        level = tf.Variable([2.5, 9.0])

        @tf.function
        def step():
            logs = tf.math.log(level + 0.1)
            roots = tf.sqrt(level.assign_sub([1.0, 1.0]))  # origin
            return tf.debugging.check_numerics(roots + logs, "bad")

        try:
            for _ in range(3):
                step()
        except tf.errors.InvalidArgumentError:
            print(level.numpy())
        """
    dump = record.program(source, None, recorder=recorder)
    assert [finding.line for finding in diagnose(dump).findings] == [line_of(source, "# origin")]
    assert "[-0.5  6. ]" in printed(dump)


def test_a_mirrored_embedding_is_no_second_origin(record):
    source = """
        import keras, numpy as np, tensorflow as tf

        (cpu,) = tf.config.list_physical_devices("CPU")
        tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
        with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
            model = keras.Sequential([keras.Input((1,)), keras.layers.Embedding(9, 1), keras.layers.Flatten()])
            model.compile("sgd", lambda y, p: tf.sqrt(y) * tf.square(p))
        y = np.ones([8, 1], "float32")
        y[5] = -1
        model.fit(np.arange(8.0)[:, None], y, batch_size=4, shuffle=False, verbose=0)
        """
    assert [finding.op_type for finding in diagnose(record.own(source)).findings] == ["Sqrt"]
