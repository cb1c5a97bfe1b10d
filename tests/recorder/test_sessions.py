"""The drop-in and `check_numerics` in TF1 sessions."""

import pytest

from .inside import run

both_kinds_of_control_flow = pytest.mark.parametrize("v2", [False, True])


def test_agrees_with_tensorflow_in_every_mode(record):
    run(
        record,
        """
        v1 = v1_mode()

        def program():
            with tf.Graph().as_default(), v1.Session() as session:
                x = v1.placeholder(tf.float32, [None])
                y = tf.sin(tf.math.log(x + 1))
                tf.cos(x)
                session.run(y, {x: [0, -1]})

        for mode in MODES:
            traced = [op_type for op_type in assert_agreement(program, mode).traced if op_type != "Const"]
            assert traced == ["Placeholder", "AddV2", "Log", "Sin"]
        """,
    )


@both_kinds_of_control_flow
def test_loops_and_branches(record, v2):
    run(
        record,
        f"v1 = v1_mode(v2_control_flow={v2})",
        """
        x = v1.placeholder(tf.float32, [])
        _, y = tf.while_loop(lambda i, y: i < 40, lambda i, y: (i + 1, tf.negative(tf.abs(y) + 1)), (0, x))
        z = tf.cond(y < 0, lambda: tf.square(y), lambda: tf.sqrt(y))
        slope, = tf.gradients(z, x)
        with v1.Session() as session:
            with dumping("FULL_TENSOR", op_regex="Abs|Neg|Sq") as folder:
                assert session.run(z, {x: 0}) == 1600
            assert session.run(z, {x: 1}) == 41**2
            with dumping():
                assert session.run(slope, {x: 1}) == 82
        dump = Dump(folder)
        assert dump.traced == [*["Abs", "Neg"] * 40, "Square"]
        assert sorted(dump.values("Abs")) == list(range(40))
        """,
    )


@both_kinds_of_control_flow
def test_checks(record, v2):
    run(
        record,
        f"v1 = v1_mode(v2_control_flow={v2})",
        """
        x = v1.placeholder(tf.float32, [], "x")
        _, y = tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, tf.math.log(y)), (0, x))
        z = tf.cond(x > 0, lambda: tf.sqrt(x - 1), lambda: x)
        with v1.Session() as session:
            for _ in range(2):
                with tfdbg.check_numerics():
                    assert session.run(y, {x: 100}) > 0 and session.run(z, {x: -1}) == -1
                    message = error_of(lambda: session.run(y * 2, {x: 1}))
                    assert 'graph op "Log"' in message and "-> |   _, y = tf.while_loop(" in message, message
                    assert 'graph op "Sqrt"' in error_of(lambda: session.run(z, {x: 0.5}))
                    assert 'Op name: "x"' in error_of(lambda: session.run(z, {x: np.nan}))
                assert np.isnan(session.run(y, {x: 1}))
        """,
    )


def test_a_session_that_ran_before_is_checked(record):
    run(
        record,
        """
        v1 = v1_mode(v2_control_flow=True)
        x = v1.placeholder(tf.float32, [])
        y = tf.function(lambda x: tf.math.log(x))(x)
        with v1.Session() as session:
            session.run(y, {x: 0})
            with tfdbg.check_numerics():
                assert "-Inf" in error_of(lambda: session.run(y, {x: 0}))
        """,
    )


def test_xla_and_pipelines(record):
    run(
        record,
        """
        v1 = v1_mode(v2_control_flow=True)
        logs = tf.data.Dataset.from_tensor_slices([9.0, 0.5, 0.0]).map(lambda x: tf.math.log(x))
        batch = v1.data.make_one_shot_iterator(logs).get_next()
        y = tf.function(lambda x: tf.sqrt(x) + 1, jit_compile=True)(batch)
        before = y.graph.as_graph_def()
        with v1.Session() as session, dumping() as folder, tfdbg.check_numerics():
            assert session.run(y) > 2
            assert 'graph op "Sqrt"' in error_of(lambda: session.run(y))
            assert 'graph op "Log"' in error_of(lambda: session.run(y))
            assert error_of(lambda: session.run(y), tf.errors.OutOfRangeError)
        assert Dump(folder).traced.count("Sqrt") == 3
        assert y.graph.as_graph_def().node == before.node
        """,
    )


def test_a_failed_run_does_not_spoil_the_next(record):
    run(
        record,
        """
        v1 = v1_mode()
        x = v1.placeholder(tf.float32, [])
        _, y = tf.while_loop(lambda i, y: i < 99, lambda i, y: (i + 1, tf.sqrt(y)), (0, x))
        y = tf.debugging.check_numerics(y, "own check")
        with v1.Session() as session, tfdbg.check_numerics():
            assert 'graph op "Sqrt"' in error_of(lambda: session.run(y, {x: -1}))
            assert session.run(y, {x: 1}) == 1
        """,
    )


def test_threads_that_share_a_session_hear_only_their_own_runs(record):
    run(
        record,
        """
        v1 = v1_mode()
        x = v1.placeholder(tf.float32, [])
        y, session = tf.math.log(x), v1.Session()

        def failures(value):
            count = 0
            for _ in range(100):
                try:
                    with tfdbg.check_numerics():
                        session.run(y, {x: value})
                except tf.errors.InvalidArgumentError:
                    count += 1
            return count

        assert in_threads(lambda: failures(0), lambda: failures(1)) == [100, 0]
        """,
    )


@both_kinds_of_control_flow
def test_training_exports_nothing_of_ours(record, v2):
    run(
        record,
        f"v1 = v1_mode(v2_control_flow={v2})",
        """
        w = v1.get_variable("w", initializer=2.0)
        # In TensorFlow itself, a v2 branch may read w before it is initialized.
        start = w.initial_value if v1.control_flow_v2_enabled() else w.initialized_value()
        copy = v1.get_variable("copy", initializer=start * 2)
        loss = tf.cond(w > 0, lambda: tf.square(w), lambda: -w)
        train = v1.train.AdamOptimizer(0.1).minimize(loss, v1.train.get_or_create_global_step())
        checkpoints = new_folder()
        with dumping() as folder, v1.train.MonitoredTrainingSession(checkpoint_dir=checkpoints) as session:
            losses = [session.run([loss, train])[0] for _ in range(3)]
        assert losses[0] > losses[2] and Dump(folder).traced.count("Square") == 3

        exports = [v1.train.export_meta_graph(**options) for options in ({}, {"clear_devices": True})]
        exports.append(v1.get_default_graph().as_graph_def(add_shapes=True))
        assert not any(b"tfdbg" in export.SerializeToString() for export in exports)
        latest = tf.train.latest_checkpoint(checkpoints)
        for path in (latest + ".meta", os.path.join(checkpoints, "graph.pbtxt")):
            assert not re.search(b"tfdbg_(probe|copy|mailbox)", open(path, "rb").read())
        for source in (latest + ".meta", exports[1]):
            with tf.Graph().as_default(), v1.Session() as session:
                v1.train.import_meta_graph(source).restore(session, latest)
                assert session.run(loss.name) < losses[0]
        """,
    )
