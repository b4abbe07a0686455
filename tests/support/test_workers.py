"""Threads share the tasks, and give what one thread would."""

import threading

import pytest

from holdline_cli._support.workers import Workers


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_task_is_done_once_and_collected_in_order(threads):
    done, collected = [], []

    def work(task):
        done.append((task, threading.get_ident()))
        return task * task

    with Workers(threads) as workers:
        workers.run(work, range(500), collected.append)
    tasks, doers = zip(*done, strict=True)
    assert (sorted(tasks), collected) == ([*range(500)], [task * task for task in range(500)])
    assert len({*doers, threading.get_ident()}) <= threads


def test_the_caller_works_too_and_the_first_fault_is_the_one_raised():
    begun, later_one_failed, doers = threading.Event(), threading.Event(), {}

    def tasks():
        yield 0
        assert begun.wait(60)
        yield 1

    def work(task):
        doers[task] = threading.get_ident()
        (later_one_failed if task else begun).set()
        assert later_one_failed.wait(60)
        raise ValueError(f"task {task}")

    with Workers(2) as workers, pytest.raises(ValueError, match="task 0"):
        workers.run(work, tasks())
    assert doers[1] == threading.get_ident() != doers[0]
