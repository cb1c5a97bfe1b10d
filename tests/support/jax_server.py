"""The server of forks for JAX. A fork is `python ARGUMENT ...` or `tfdbg ARGUMENT ...`, and has no TensorFlow."""

import os
import runpy
import sys

import forks

if __name__ == "__main__":
    sys.modules["tensorflow"] = None
    os.environ.update(KERAS_BACKEND="jax")
    import flax.linen
    import flax.nnx  # noqa: F401
    import keras  # noqa: F401
    import optax  # noqa: F401
    from jax._src import xla_bridge

    import tensorboard_plugin_tfdbg.recorder.record  # noqa: F401
    from tensorboard_plugin_tfdbg.cli.main import main

    assert not xla_bridge.backends_are_initialized(), "Its threads would not survive a fork."
    forks.serve()
    os.environ.update(KERAS_BACKEND="jax", JAX_PLATFORMS="cpu")
    if os.environ.get("TFDBG_TEST_OPTIMIZED"):  # For a program whose answer depends on how XLA rounds.
        del os.environ["XLA_FLAGS"]
    del sys.argv[0]
    if sys.argv[0] == "tfdbg":
        sys.exit(main(sys.argv[1:]))
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
