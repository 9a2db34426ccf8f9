"""The settings and the fixtures that all the tests share."""

import importlib
import os
import shutil

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import settings

import backprop_lab as bl
from backprop_lab.cli.main import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_configure():
    # The workers inherit this. They fill the cores already, so NumPy's threads would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def need():
    """Finds a program, or skips the test. In CI, a missing program fails the test."""

    def found(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH")
        return path

    return found


@pytest.fixture(scope="session")
def torch():
    """PyTorch is large, so only CI and the benchmarks install it."""
    if os.environ.get("CI"):
        return importlib.import_module("torch")
    return pytest.importorskip("torch")


@pytest.fixture
def same():
    """Compares two sequences of matrices, bit for bit."""
    return lambda a, b: len(a) == len(b) and all(map(np.array_equal, a, b))


@pytest.fixture(scope="session")
def site_folder(need, tmp_path_factory, worker_id):
    """The static site, which is built once for all the workers. Tests must not change it."""
    need("npm")
    scratch = tmp_path_factory.getbasetemp()
    folder = (scratch if worker_id == "master" else scratch.parent) / "shared-site"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            assert main(["site", str(folder)]) == 0
    return folder


@pytest.fixture
def read(tmp_path):
    def reading(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return bl.read_table(path, **options)

    return reading
