"""The documented examples run as they are written."""

import doctest
import re
import subprocess
import sys

import pytest
from workbench_support import ROOT, potts


@pytest.mark.parametrize("page", ["tutorial.md", "api.md"])
def test_the_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / page).read_text("utf-8").replace("\n```", "\n\n```")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert result.attempted > 5 and result.failed == 0


def test_the_example_of_a_system(tmp_path):
    (text,) = re.findall(r"```\n(title .*?)```", (ROOT / "docs/files.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "mine.system").write_text(text, "utf-8")
    assert potts("prove", "--q", 7, "--system", tmp_path / "mine.system")[0] == 0


def test_help_loads_no_numerical_library():
    script = "import sys, verifier.cli.main; print({'numpy', 'flint', 'gmpy2', 'sympy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60).strip() == b"set()"
