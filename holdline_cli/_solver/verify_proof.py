"""Running `check_proof.py` within a call's limits. Nothing here loads or trusts the engine."""

from collections.abc import Callable

import check_proof as checker
from holdline_cli._store.proof import Proof
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import PLAIN_MEMORY, Resources
from holdline_cli._support.workers import Workers

# All are for each limb of a word.
_MEMORY_PER_ROW = 200
_MEMORY_PER_CLAIM = 2000
_MEMORY_FOR_OPENINGS = 6 * 10**6  # while a claim about the empty board is checked
_MEMORY_FOR_REPLIES = 30_000  # to one row's move, while a thread plays them


def check_proof(proof: Proof, resources: Resources, budget: Budget) -> None:
    limbs = proof.variant.grid.limbs
    per_thread = limbs * _MEMORY_FOR_REPLIES * min(proof.parquet.rows + 1, checker.LOST_AT_ONCE)
    kept = _MEMORY_PER_ROW * proof.parquet.rows + _MEMORY_PER_CLAIM * len(proof.claims)
    least = PLAIN_MEMORY + max(per_thread, limbs * _MEMORY_FOR_OPENINGS) + limbs * kept
    spare = resources.spare_memory(least, "checking this proof")
    proof.check_for_damage()
    with Workers(min(resources.thread_count(), 1 + spare // per_thread)) as workers:

        def spread(work: Callable[[Array], Array], batches: list[Array], phase: str) -> list[Array]:
            results: list[Array] = []
            with budget.progress(phase, sum(map(len, batches)), "positions") as advance:

                def collect(result: Array) -> None:
                    results.append(result)
                    advance(len(result))

                workers.run(work, batches, collect)
            return results

        try:
            checker.check(proof.parquet.path, spread)
        except checker.RefusedError as refusal:
            raise proof.parquet.failed(str(refusal)) from refusal
