"""How many cores and how much memory a job may use."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

from holdline_cli._support.errors import LimitError, OptionError
from holdline_cli._support.text import in_bytes, quoted

# What Python, Numba and Arrow take before any work is done, compiling included.
BASE_MEMORY = 300 * 10**6
MEMORY_PER_THREAD = 20 * 10**6

_MOST_THREADS = 1024
_SHARE_OF_AVAILABLE = 0.9
_AMOUNT = re.compile(r"\s*([0-9]{1,18}(?:\.[0-9]+)?)\s*(?:([kmgt])(i?))?(b?)\s*", re.IGNORECASE)
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUP = Path("/proc/self/cgroup")


def check_resources(threads: int | None, memory: str | int | None) -> None:
    """Refuse senseless options even where the job turns out not to need them."""
    if threads is not None:
        thread_count(threads)
    if memory is not None:
        memory_limit(memory)


def thread_count(wanted: int | None) -> int:
    """The number asked for, or one for each core that this process may use."""
    if wanted is not None:
        if not isinstance(wanted, int) or not 1 <= wanted <= _MOST_THREADS:
            raise OptionError(f"the number of threads is 1 to {_MOST_THREADS}, not {wanted!r}")
        return wanted
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [math.ceil(quota[0] / quota[1]) for quota in _cgroup_limits("cpu.max")]
    return min([cores or 1, *quotas])


def memory_limit(wanted: str | int | None, default_at_most: float = math.inf) -> int:
    """The bytes asked for, or most of what the machine or its container can still give."""
    if wanted is not None:
        return _parse_memory(wanted)
    import psutil

    limits = [*_cgroup_limits("memory.max"), *_cgroup_limits("memory.limit_in_bytes", "memory")]
    available = min([psutil.virtual_memory().available, *(limit[0] for limit in limits)])
    return int(min(available * _SHARE_OF_AVAILABLE, default_at_most))


def check_memory(need: float, limit: int, job: str) -> None:
    """`need` is what the job takes beyond the base."""
    if BASE_MEMORY + need > limit:
        raise LimitError(
            f"{job} needs at least {in_bytes(BASE_MEMORY + need)} of memory, and the limit is "
            f"{in_bytes(limit)}: raise it with --memory"
        )


def threads_within(wanted: int | None, spare_memory: float) -> int:
    """As many threads as have room for their working arrays, and at least one."""
    return min(thread_count(wanted), max(int(spare_memory // MEMORY_PER_THREAD), 1))


def _parse_memory(amount: str | int) -> int:
    match = _AMOUNT.fullmatch(str(amount))
    if not match or not float(match[1]):
        raise OptionError(f"the memory {quoted(str(amount))} is not an amount such as 4GB")
    number, prefix, binary, unit = match.groups()
    if not prefix and not unit and float(number) < 10**6:
        raise OptionError(f"the memory {number} needs a unit, such as {number}MB or {number}GB")
    power = 1 + "kmgt".index(prefix.lower()) if prefix else 0
    return int(float(number) * (1024 if binary else 1000) ** power)


def _cgroup_limits(name: str, controller: str = "") -> Iterator[list[int]]:
    """The numbers in a limit's file, for this process's control group and those above it."""
    groups = [Path(line.split(":", 2)[-1].lstrip("/")) for line in _lines(_OWN_CGROUP)]
    for folder in {Path(), *groups, *(above for group in groups for above in group.parents)}:
        for line in _lines(_CGROUPS / controller / folder / name):
            if line[:1].isdigit():
                yield [int(word) for word in line.split()]


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text().splitlines()
    except OSError:
        return []
