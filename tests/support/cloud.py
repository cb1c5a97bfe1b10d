"""Keeps the tests away from every real cloud."""

import os


def cloud_settings(endpoint):
    """With these, neither S3's nor Google's client looks for credentials, or goes anywhere but to `endpoint`."""
    return {
        **{"AWS_ENDPOINT_URL": endpoint, "S3_ENDPOINT": endpoint, "STORAGE_EMULATOR_HOST": endpoint},
        **{"AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "made-up", "AWS_DEFAULT_REGION": "us-east-1"},
        **{"AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull, "BOTO_CONFIG": os.devnull},
        **{"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true", "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false"},
        **{"FSSPEC_GS_TOKEN": "anon", "FSSPEC_GCS_TOKEN": "anon", "FSSPEC_CONFIG_DIR": os.devnull},
    }
