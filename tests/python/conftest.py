from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"


@pytest.fixture(scope="session")
def corpus() -> Path:
    """The folder of real files beside the checkout."""
    if not CORPUS.is_dir():
        pytest.skip("the optional corpus is not at ../shared/corpus")
    return CORPUS
