"""The server of forks for PyTorch. A fork is `python ARGUMENT ...` or `tfdbg ARGUMENT ...`, and has no TensorFlow."""

import os
import runpy
import sys

import forks

if __name__ == "__main__":
    sys.modules["tensorflow"] = sys.modules["jax"] = None
    os.environ.update(OMP_NUM_THREADS="1", KERAS_BACKEND="torch")
    import torch._dynamo  # noqa: F401 (every optimizer imports it)

    import tensorboard_plugin_tfdbg.recorder.record  # noqa: F401
    from tensorboard_plugin_tfdbg.cli.main import main

    if "--keras" in sys.argv:
        import keras  # noqa: F401

    forks.serve()
    os.environ.update(OMP_NUM_THREADS="1", KERAS_BACKEND="torch")
    del sys.argv[0]
    if sys.argv[0] == "tfdbg":
        sys.exit(main(sys.argv[1:]))
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
