"""Searches on a real Dask scheduler and workers, all on the loopback address."""

import json
import os
import socket
import subprocess
import sys

import distributed
import pytest
from running import error, finish, row, rows, run, spawn, wait_until

from holdline_cli._engine.search import cluster
from holdline_cli._support.budget import Budget


def start(module, *arguments):
    command = [sys.executable, "-m", f"distributed.cli.{module}", *arguments, "--host", "127.0.0.1"]
    command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@pytest.fixture
def dask(tmp_path):
    """A client, and the processes of two workers."""
    contact = str(tmp_path / "scheduler.json")
    processes = [start("dask_scheduler", "--port", "0", "--scheduler-file", contact)]
    worker = ["--scheduler-file", contact, "--nthreads", "1", "--no-nanny"]
    processes += [
        start("dask_worker", *worker, "--local-directory", str(tmp_path)) for _ in range(2)
    ]
    try:
        wait_until((tmp_path / "scheduler.json").exists, processes[0])
        with distributed.Client(scheduler_file=contact, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def without_nodes(answers):
    return [{**answer, "nodes": None, "proof": None} for answer in answers]


def test_the_answers_survive_a_killed_worker(dask, home):
    (client, workers), options = dask, ["prove", "--size", "8x4", "--all-openings"]
    expected = rows(*options)
    process = spawn(*options, "--scheduler", client.scheduler.address, "--format", "json")
    wait_until((home / "8x4-misere.openings").exists, process)
    assert all(client.processing().values()), "both workers should still have work"
    workers[0].kill()
    assert without_nodes(json.loads(finish(process)[0])) == without_nodes(expected)


def test_a_cluster_writes_a_proof_and_keeps_to_a_time_limit(dask, tmp_path):
    client, workers = dask
    on_cluster, proof = ["--scheduler", client.scheduler.address], tmp_path / "proof.parquet"
    limited = ["prove", "--size", 8, "--path", "b2-c2", "--time-limit", 2, *on_cluster]
    assert "time limit" in error(*limited, status=3)
    wait_until(
        lambda: not any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()),
        workers[0],
    )
    sizes = (["--size", size] for size in ("6x6", "2x2", "3x1", "11x5"))
    for options in (*sizes, ["--path", "a1-b1"], ["--size", "5x4", "--path", "b2-c2", "--exact"]):
        found = rows("prove", *options, *on_cluster, "-o", proof)
        assert without_nodes(found) == without_nodes(rows("prove", *options))
        assert row("verify", proof)["winner"] == found[0]["winner"]
    exact = ["prove", "--diagram", "E..../...../..o../.....", "--exact"]
    assert without_nodes(rows(*exact, *on_cluster)) == without_nodes(rows(*exact))


def test_a_search_that_outlasts_its_share_of_nodes_gets_another():
    budget, costs = Budget(), [0, 10**6]

    def search(task):
        with cluster._on_the_cluster():
            budget.spend(costs.pop())
            budget.check()
        return "found"

    assert list(budget.in_rounds(search, ["length"])) == [("length", "found")]
    assert costs == []


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "cannot reach" in error("prove", "--scheduler", address, status=1)


def test_without_dask_only_the_scheduler_is_missed(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, cluster.__name__)
    assert row("prove")["winner"] == "first"
    assert "`cluster` extra" in error("prove", "--scheduler", "tcp://127.0.0.1:1", status=2)


def test_a_worker_that_dask_keeps_short_of_memory_is_named(dask):
    client, _ = dask
    command = ["prove", "--scheduler", client.scheduler.address, "--memory", "1GB"]

    def limit(dask_worker, size):
        dask_worker.memory_manager.memory_limit = size
        dask_worker.memory_manager.memory_pause_fraction = False

    client.run(limit, size=None)
    assert "--memory-limit" not in run(*command).stderr
    client.run(limit, size=400 * 10**6)
    notice, refusal = error(*command, status=3).splitlines()[-2:]
    assert "to 800 MB of its" in notice
    assert "the limit is 280 MB" in refusal
    assert "`--memory-limit 0`" in refusal


def test_failures_on_the_cluster_get_the_advice_that_fits(dask, monkeypatch):
    client, _ = dask
    command = ["prove", "--scheduler", client.scheduler.address]
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "VERSION", "0.0")
        assert "lacks holdline 0.0" in error(*command, status=1)
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "_ask", lambda *_: __import__("a_module_of_another_version"))
        assert "same versions" in error(*command, status=1)
    client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0))
    monkeypatch.setattr(cluster, "_ask", lambda *_: os._exit(1))
    message = error(*command, status=1)
    assert ("died" in message, "--memory" in message, "versions" in message) == (True, True, False)
