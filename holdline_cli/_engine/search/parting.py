"""A search's batch: like a table's, but with the two regions of each child set apart."""

from holdline_cli._engine.batch import Batch, play, position_at, put_class, widen
from holdline_cli._engine.compiler import inlined, subroutine
from holdline_cli._engine.search.ordering import difficulty
from holdline_cli._game.bitboard.classes import widened
from holdline_cli._game.bitboard.regions import each_end_alone, set_apart

# A batch holds the moves of one class here, so wider blocks would be half empty.
LANES = 8


@subroutine
def play_and_set_apart(batch: Batch, size: int, max_length: int) -> None:
    """Like `play_and_classify`, but each class is set apart, and ranked by its difficulty."""
    for block in range((size + LANES - 1) // LANES):
        _play(batch, block)
        while _widen(batch, block):
            pass
        _set_apart(batch, block, max_length)


@inlined
def _play(batch: Batch, block: int) -> None:
    for lane in range(LANES):
        index = _index(block, lane)
        near, far = each_end_alone(play(batch, index))
        batch.reach[index] = widened(near, widened(near, near.ends))
        batch.far_reach[index] = widened(far, widened(far, far.ends))


@inlined
def _widen(batch: Batch, block: int) -> bool:
    unsettled = 0
    for lane in range(LANES):
        index = _index(block, lane)
        unsettled |= widen(batch, batch.reach, index) | widen(batch, batch.far_reach, index)
    return unsettled != 0


@inlined
def _set_apart(batch: Batch, block: int, max_length: int) -> None:
    for lane in range(LANES):
        index = _index(block, lane)
        child = position_at(batch, index)
        apart = set_apart(child, batch.reach[index], batch.far_reach[index])
        put_class(batch, index, apart)
        batch.rank[index] = difficulty(apart, max_length)


@inlined
def _index(block: int, lane: int) -> int:
    """The mask changes nothing, but without it the compiler does not vectorise these loops."""
    return (block & 7) * LANES + lane
