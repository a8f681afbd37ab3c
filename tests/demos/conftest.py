import pytest

from benchmarks.referee import Referee


@pytest.fixture(scope="module")
def referee():
    return Referee()
