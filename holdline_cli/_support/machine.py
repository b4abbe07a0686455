"""How many cores and how much memory a job may use."""

import math
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from holdline_cli._support.errors import LimitError, OptionError
from holdline_cli._support.text import in_bytes, quoted

# What the libraries take before any work is done: Python with Arrow, then with Numba compiling too.
PLAIN_MEMORY = 98 * 10**6
ENGINE_MEMORY = 300 * 10**6
MEMORY_PER_THREAD = 20 * 10**6

_MOST_THREADS = 1024
_SHARE_OF_AVAILABLE = 0.9
_SHARE_FOR_BOOKKEEPING = 0.1  # the rest is for a table, the engine and its search
_AMOUNT = re.compile(r"\s*([0-9]{1,18}(?:\.[0-9]+)?)\s*(?:([kmgt])(i?))?(b?)\s*", re.IGNORECASE)
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUP = Path("/proc/self/cgroup")


class Resources(NamedTuple):
    """The user's caps. None leaves a cap to the machine."""

    threads: int | None = None
    memory: int | None = None
    reserved: int = 0  # the part of the memory that reading and writing need

    @classmethod
    def parse(cls, threads: int | None, memory: str | int | None) -> "Resources":
        is_count = isinstance(threads, int) and 1 <= threads <= _MOST_THREADS
        if threads is not None and not is_count:
            raise OptionError(f"the number of threads is 1 to {_MOST_THREADS}, not {threads!r}")
        return cls(threads, None if memory is None else _parse_memory(memory))

    def reserving(self, memory: int) -> "Resources":
        return self._replace(reserved=self.reserved + memory)

    def thread_count(self, spare_memory: float = math.inf, each: int = MEMORY_PER_THREAD) -> int:
        """As many threads as are asked for and have a core and memory, but at least one."""
        return int(min(self.threads or math.inf, _cores(), max(spare_memory / each, 1)))

    def memory_limit(self, default_at_most: float = math.inf) -> int:
        """The bytes asked for, or most of what the machine or its container can still give."""
        return self.memory or int(min(_available_memory() * _SHARE_OF_AVAILABLE, default_at_most))

    def spare_memory(self, need: float, job: str, default_at_most: float = math.inf) -> int:
        """What the limit leaves beyond a job's least need. A job that does not fit is refused."""
        limit = self.memory_limit(max(default_at_most, need + self.reserved))
        if need + self.reserved > limit:
            raise self.too_little(need, job, limit)
        return int(limit - self.reserved - need)

    def room(self) -> int:
        """The bytes that plain Python may fill, before any engine is loaded."""
        limit = self.memory_limit()
        return max(limit - self.reserved - PLAIN_MEMORY, limit // 10)

    def room_for(self, bytes_each: int) -> Callable[[int], None]:
        """Gives a check to call with the number of things held, which raises if they do not fit."""
        limit = self.memory_limit()
        room = _SHARE_FOR_BOOKKEEPING * self.room()

        def check(number: int) -> None:
            if number * bytes_each > room:
                raise LimitError(f"the work outgrew {in_bytes(limit)}: allow more with --memory")

        return check

    def too_little(self, need: float, job: str, limit: int) -> LimitError:
        """The refusal. The need is rounded up and the limit down, so the figure named is enough."""
        return LimitError(
            f"{job} needs about {in_bytes(need + self.reserved, math.ceil)} of memory, and the "
            f"limit is {in_bytes(limit, math.floor)}: raise it with --memory"
        )


def _parse_memory(amount: str | int) -> int:
    match = _AMOUNT.fullmatch(str(amount))
    if not match or not float(match[1]):
        raise OptionError(f"the memory {quoted(str(amount))} is not an amount such as 4GB")
    number, prefix, binary, unit = match.groups()
    if not prefix and not unit and float(number) < 10**6:
        raise OptionError(f"the memory {number} needs a unit, such as {number}MB or {number}GB")
    power = 1 + "kmgt".index(prefix.lower()) if prefix else 0
    return max(round(float(number) * (1024 if binary else 1000) ** power), 1)


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [
        *_cgroup_limits("", "cpu.max"),
        *_cgroup_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
        *_cgroup_limits("cpu,cpuacct", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return min([cores or 1, *(math.ceil(quota[0] / quota[-1]) for quota in quotas)])


def _available_memory() -> int:
    import psutil

    limits = [*_cgroup_limits("", "memory.max"), *_cgroup_limits("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().available, *(limit[0] for limit in limits)])


def _cgroup_limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in a limit's files, for this process's control group and those above it.

    Version 1 of control groups has a folder for each controller, and version 2 has none.
    """
    groups = [Path(line.split(":", 2)[-1].lstrip("/")) for line in _text(_OWN_CGROUP).splitlines()]
    for folder in {Path(), *groups, *(above for group in groups for above in group.parents)}:
        words = " ".join(_text(_CGROUPS / controller / folder / name) for name in names).split()
        if words and all(map(str.isdecimal, words)):  # no limit is "max" or -1
            yield [int(word) for word in words]


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
