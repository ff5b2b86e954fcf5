import pytest

from satclass.util.jit import load_numba


@pytest.fixture(scope="package", autouse=True)
def import_numba():
    """Each census forks, and would otherwise import numba again."""
    load_numba()
