"""Running `check_proof.py` within a call's limits. Nothing here loads or trusts the engine."""

from collections.abc import Callable

import check_proof as checker
from holdline_cli._store.proof import Proof
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import PLAIN_MEMORY, Resources
from holdline_cli._support.workers import Workers

_MEMORY_PER_ROW = 200
_MEMORY_PER_THREAD = 40 * 10**6


def check_proof(proof: Proof, resources: Resources, budget: Budget) -> None:
    least = PLAIN_MEMORY + _MEMORY_PER_THREAD + _MEMORY_PER_ROW * proof.file.rows
    spare = resources.spare_memory(least, "checking this proof")
    proof.check_for_damage()
    with Workers(min(resources.thread_count(), 1 + spare // _MEMORY_PER_THREAD)) as workers:

        def spread(work: Callable[[Array], Array], batches: list[Array], phase: str) -> list[Array]:
            results: list[Array] = []
            with budget.progress(phase, sum(map(len, batches)), "positions") as advance:

                def collect(result: Array) -> None:
                    results.append(result)
                    advance(len(result))

                workers.run(work, batches, collect)
            return results

        try:
            checker.check(proof.file.path, spread)
        except checker.RefusedError as refusal:
            raise proof.file.failed(str(refusal)) from refusal
