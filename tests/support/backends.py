"""`python SCRIPT` and `tfdbg`, in a fork that has one framework imported, and Keras set to it."""

from . import forks

BACKENDS = ("tensorflow", "pytorch", "jax")
_IN_TENSORFLOW = {
    "python": ["-c", "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')"],
    "tfdbg": ["-m", "tensorboard_plugin_tfdbg"],
}


def command(backend, program):
    if backend == "tensorflow":
        return [*forks.command("warm-tensorflow"), *_IN_TENSORFLOW[program]]
    return [*forks.command("keras-pytorch" if backend == "pytorch" else backend), program]
