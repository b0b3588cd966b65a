import os
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

# A shell starts a background job with Ctrl-C ignored, and the commands that we run inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# An S3 client without keys would otherwise ask a metadata service for them.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT.parent / "shared" / "corpus"


@pytest.fixture(scope="session")
def corpus() -> Path:
    """The folder of real files beside the checkout."""
    if not CORPUS.is_dir():
        pytest.skip("the optional corpus is not at ../shared/corpus")
    return CORPUS


@pytest.fixture(scope="session")
def prefix() -> Path:
    """Where `make build` has installed the C library."""
    if not (ROOT / "build/prefix").is_dir():
        pytest.skip("the library is not installed in build/prefix: run make build")
    return ROOT / "build/prefix"
