import importlib
import os
import shutil

import numpy as np
import pytest
from hypothesis import settings

import backprop_lab as bl
from backprop_lab.cli.main import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def need():
    """Skip for want of a program, except in CI, which must have them all."""

    def found(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH")
        return path

    return found


@pytest.fixture(scope="session")
def torch():
    """It is large, so only CI and the benchmarks install it."""
    if os.environ.get("CI"):
        return importlib.import_module("torch")
    return pytest.importorskip("torch")


@pytest.fixture
def same():
    """Bit for bit, for two sequences of matrices."""
    return lambda a, b: len(a) == len(b) and all(map(np.array_equal, a, b))


@pytest.fixture(scope="session")
def site_folder(need, tmp_path_factory):
    need("npm")
    folder = tmp_path_factory.mktemp("site")
    assert main(["site", str(folder)]) == 0
    return folder


@pytest.fixture
def read(tmp_path):
    def reading(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return bl.read_table(path, **options)

    return reading
