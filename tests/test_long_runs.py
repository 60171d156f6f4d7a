"""Interrupts, checkpoints, full disks, lost workers and a real Dask cluster on loopback."""

import errno
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest

import verifier
from tests.conftest import ROOT
from verifier.checker.mixing import outline
from verifier.checker.replay import read_certificate
from verifier.cluster import Cluster
from verifier.prover import checkpoint

Q5 = ROOT / "certificates" / "square-q5.json"
PROVE = ["prove", "--q", "4", "--lambda", "0.16:1", "--json"]


def entries(path):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        return database.execute("select count(*) from tasks").fetchone()[0]
    return 0


@pytest.fixture(scope="module")
def uninterrupted():
    return verifier.prove(4, "0.16:1", workers=verifier.Workers(1)).certificate


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_search_resumes_to_the_same_certificate(stop, tmp_path, uninterrupted, potts_json):
    output, journal = tmp_path / "c.json", tmp_path / "c.json.checkpoint"
    output.write_text("old")
    command = [sys.executable, "-m", "verifier", *PROVE, "-o", output, "--workers", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  (a background shell ignores it)
    with subprocess.Popen(command, start_new_session=True, preexec_fn=restore, **pipes) as run:
        while entries(journal) < 60 and run.poll() is None:
            time.sleep(0.02)
        while run.poll() is None:  # an interrupt is ignored in the instant that the workers start
            os.killpg(run.pid, stop)
            with suppress(subprocess.TimeoutExpired):
                run.wait(2)
        printed, errors = run.communicate()
    assert run.returncode == (3 if stop == signal.SIGINT else -stop)
    assert stop == signal.SIGKILL or (json.loads(printed)["status"], b"Traceback" in errors) == ("unfinished", False)
    assert output.read_text() == "old" and journal.exists()
    assert potts_json(*PROVE, "-o", output, "--workers", 1)[0] == 0
    assert output.read_bytes() == uninterrupted and not journal.exists()


def test_a_checkpoint_serves_only_the_same_code_and_arguments(tmp_path, monkeypatch):
    calls = []

    def task(x):
        calls.append(x)
        return [np.array(x)]

    def run(x):
        return checkpoint.Journal(verifier.Workers(1), tmp_path / "j").map(task, [(x,)])

    assert run(1) == run(1) != run(2)
    monkeypatch.setattr(checkpoint, "fingerprint", lambda: b"other code")
    run(1)
    assert calls == [1, 2, 1]


def test_a_full_disk_leaves_the_old_certificate(tmp_path, monkeypatch, potts_json):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "c.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    code, found = potts_json("prove", "--q", 9, "-o", tmp_path / "c.json")
    assert code == 2 and "No space" in found["message"]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("c.json", "old")]


@pytest.mark.parametrize("lose", [lambda found: found[:-1], lambda found: found[:1] * len(found), lambda found: []])
def test_every_unit_must_report_back(lose):
    class Careless(verifier.Workers):
        def results(self, function, tasks):
            return iter(lose([function(*task) for task in tasks]))

    with pytest.raises(verifier.Unfinished, match="did not report back"):
        verifier.check(ROOT / "certificates" / "paper" / "q6.json", Careless())


def test_a_dead_local_worker_is_unfinished():
    with pytest.raises(verifier.Unfinished, match="worker was lost"):
        list(verifier.Workers(2, spent=9.0).map(os._exit, [(1,)] * 4))


def test_the_parts_of_a_sweep_find_a_fault_between_them():
    root = read_certificate(Q5.read_bytes(), "q5")
    task = max(outline(root["claim"], root["proof"]).arguments[0].obligations, key=lambda o: len(o.window.cells))
    broken = replace(task, bound=task.bound * F(9, 10))
    assert any(broken.run(part, 7)[0] for part in range(7))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local, local.get_client() as client:
        yield client


def test_dask_gives_the_same_verdicts_and_bytes(cluster, potts_json, tmp_path):
    address = cluster.scheduler.address
    assert potts_json("check", Q5, "--scheduler", address) == potts_json("check", Q5, "--workers", 1)
    (tmp_path / "bad").write_text(Q5.read_text("utf-8").replace('"rate": "0.99', '"rate": "0.89'), "utf-8")
    assert potts_json("check", tmp_path / "bad", "--scheduler", address)[0] == 1
    assert potts_json("prove", "--q", 6, "-o", tmp_path / "c", "--scheduler", address)[0] == 0
    assert (tmp_path / "c").read_bytes() == verifier.prove(6, workers=verifier.Workers(1)).certificate


def test_killing_a_dask_worker_in_mid_run_changes_nothing(cluster):
    def kill_one(results, total, label):
        for n, result in enumerate(results):
            if n == 1:
                os.kill(victim, signal.SIGKILL)
            yield result

    victim, expected = min(cluster.run(os.getpid).values()), verifier.check(Q5, verifier.Workers(1))
    assert verifier.check(Q5, Cluster(client=cluster, progress=kill_one)).finding.figures == expected.finding.figures


def test_a_cluster_with_no_worker_is_unfinished():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local,
        local.get_client() as client,
        pytest.raises(verifier.Unfinished, match="no worker"),
    ):
        verifier.check(Q5, Cluster(client=client, patience=0.5))


def test_a_part_is_never_verified(potts_json):
    answers = [potts_json("check", Q5, "--part", f"{i}/3", "--workers", 1) for i in (1, 2, 3)]
    assert [(code, found["status"]) for code, found in answers] == [(3, "unfinished")] * 3
    assert sum(found["held"] for _, found in answers) == answers[0][1]["units"]
