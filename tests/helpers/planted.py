"""A program for `crosscheck` and `match`: `planted.py WIDTH HEIGHT FAULT [--one]`.

Its rules are the plain solver's, but for the fault. With `--one` it plays its first move.
"""

import sys

from plain_solver import PlainGame, State


def moves_with(fault, game, path):
    state, played = game.play(path), len(path.split())
    right = game.moves(state)
    if fault == "crossing":  # diagonals cross between dots
        return list(game.moves(state._replace(crossings=frozenset())))
    if fault == "overrunning" and played:  # only the dot that a line stops on has to be free
        dots = {f"{'abcdefghijk'[x]}{y + 1}" for x, y in game.dots - state.used}
        backwards = game.moves(State(ends=state.ends, crossings=state.crossings))
        return [move for move in backwards if move.split("-")[1] in dots]
    if fault == "ending" and len({move.split("-")[0] for move in right}) == 1:  # one end is stuck
        return []
    if fault == "late" and played >= 6:
        return list(right)[1:]
    return list(right)


if __name__ == "__main__":
    width, height, fault, *one = sys.argv[1:]
    game = PlainGame(int(width), int(height))
    for path in sys.stdin:
        print(*sorted(moves_with(fault, game, path))[: 1 if one else None], flush=True)
