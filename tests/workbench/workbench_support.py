"""What the workbench's tests share."""

import contextlib
import io
import json
from functools import cache
from pathlib import Path

import verifier
from verifier.cli.main import main

ROOT = Path(__file__).parents[2]
Q6, Q5 = ROOT / "certificates/paper/q6.json", ROOT / "certificates/paper/q5.json"
TWO_STEP, FERRO = ROOT / "certificates/square-q5.json", ROOT / "certificates/ferro"
ONE_CELL = "region F\n  f\nset A\n  f\ncase F\n  f\n"
HOSTILE = r"<script>alert(1)</script> 100% \input{/etc/hostname} $x$ & #1 ^^41 ~ {é} 雪"


def potts(*arguments):
    """The exit status, standard output and standard error."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([*map(str, arguments), "--workers", "1"])
    return code, out.getvalue(), err.getvalue()


def potts_json(*arguments):
    code, out, _ = potts(*arguments, "--json")
    return code, json.loads(out)


@cache
def theorem(path):
    return verifier.check(path, verifier.Workers(1))


def edited(source, target, edit):
    document = json.loads(source.read_text("utf-8"))
    edit(document)
    target.write_text(json.dumps(document), "utf-8")
    return target


def false_lemma(folder):
    """Only a sweep can tell that this bound on Q1 is below its maximum, 41/118."""

    def lower(document):
        document["proof"]["bands"][0]["lemmas"]["Q1"]["bound"] = "0.347"

    return edited(Q6, folder / "false.json", lower)
