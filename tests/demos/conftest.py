import pytest

from tests.demos.referee import Referee


@pytest.fixture(scope="module")
def referee():
    return Referee()
