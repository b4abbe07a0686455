"""A program to test: `planted.py WIDTH HEIGHT FAULTS [--one]`, with + between the faults.

Its rules are the plain solver's, but for the faults. With `--one` it plays its first move.
"""

import sys

from plain_solver import PlainGame, State, name


def moves_with(faults, game, path):
    faults, state, played = faults.split("+"), game.play(path), len(path.split())
    right = game.moves(state)
    listed = list(right)
    if "crossing" in faults:  # diagonals cross between dots
        listed += game.moves(state._replace(crossings=frozenset()))
    if "overrunning" in faults and played:  # only the dot that a line stops on has to be free
        dots = set(map(name, game.dots - state.used))
        backwards = game.moves(State(ends=state.ends, crossings=state.crossings))
        listed += [move for move in backwards if move.split("-")[1] in dots]
    if "angles" in faults:  # a knight's move is a line
        listed += [
            f"{name((x, y))}-{name(stop)}"
            for x, y in sorted(state.ends or game.dots)
            for stop in sorted(game.dots - state.used)
            if abs((stop[0] - x) * (stop[1] - y)) == 2
        ]
    if "endless" in faults and not right:
        listed.append("a1-b1")
    if "ending" in faults and len({move.split("-")[0] for move in right}) == 1:  # one end is stuck
        return []
    if "late" in faults and played >= 6 and len(right) > 1:
        listed.remove(listed[0])
    return list(dict.fromkeys(listed))


if __name__ == "__main__":
    width, height, faults, *one = sys.argv[1:]
    game = PlainGame(int(width), int(height))
    for path in sys.stdin:
        print(*sorted(moves_with(faults, game, path))[: 1 if one else None], flush=True)
