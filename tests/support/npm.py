"""The programs that `npm install --prefix tests/packaging` brings."""

import os
import shutil

import pytest

from tests.support.shared import ROOT

MODULES = ROOT / "tests/packaging/node_modules"


def program(name):
    path = MODULES / ".bin" / name
    if os.name == "nt" or not (path.exists() and shutil.which("node")):
        pytest.skip(f"{name} needs a POSIX system and: npm install --prefix tests/packaging")
    return str(path)
