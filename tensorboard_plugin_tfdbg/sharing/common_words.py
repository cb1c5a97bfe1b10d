"""Names of hosts and users that a program, or a diagnosis, is likely to hold for other reasons."""

# These tell nothing, and the paths of libraries and the names of devices are recognised by them.
NAMES_OF_NOBODY = frozenset(
    """localhost tensorflow keras python lib src root user users host home packages
    job chief worker ps replica task device cpu gpu tpu""".split()  # noqa: SIM905
)

COMMON_WORDS = frozenset(
    """adam agent alpha app base batch beta bias build cache code compute data dataset default delta dense dev eval
    gamma grad graph image inf input jax label lambda layer learning local log logs loss main mark mask master max mean
    metrics min model models nan net node notebook ops optimizer output project projects public run runner runs scratch
    script server service session shared step student sum teacher tensor test tests tf1 tf2 theta tmp torch train
    trainer training value var weight will work workspace""".split()  # noqa: SIM905
)
