"""Lists the moves on 3x1, or with an argument, plays the first of them."""

import sys

MOVES = {"": "a1-b1 a1-c1 b1-c1", "a1-b1": "b1-c1", "b1-c1": "b1-a1"}

for path in sys.stdin:
    moves = MOVES.get(path.strip(), "").split()
    print(*(moves[:1] if sys.argv[1:] else moves), flush=True)
