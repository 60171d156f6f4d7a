import json
from pathlib import Path

import pytest

from verifier.cli.main import main

ROOT = Path(__file__).parents[1]


@pytest.fixture
def potts_json(capsys):
    """Runs the command in this process, and returns its exit status and its one JSON object."""

    def run(*words):
        code = main([*map(str, words), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run
