"""A plain solver that shares no code with the package: sets of (x, y) dots, and recursion.

Run as a script, it solves 4x4, which the benchmark uses as its yardstick.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

DIRECTIONS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


class State(NamedTuple):
    used: frozenset = frozenset()
    ends: frozenset = frozenset()
    crossings: frozenset = frozenset()  # the middles of diagonal steps, doubled


class Value(NamedTuple):
    mover_wins: bool
    moves_left: int
    grundy: int
    games: int


def name(dot):
    return "abcdefghijk"[dot[0]] + str(dot[1] + 1)


def name_order(move):
    """By column and then by the row's number, so that a2 comes before a10."""
    return [(dot[0], int(dot[1:])) for dot in move.split("-")]


def in_the_corner(marks):
    left = min([x for x, _, _ in marks], default=0)
    top = min([y for _, y, _ in marks], default=0)
    return frozenset([(x - left, y - top, kind) for x, y, kind in marks])


def turns_and_mirrors(marks):
    for x_sign, y_sign in product((1, -1), repeat=2):
        yield in_the_corner([(x_sign * x, y_sign * y, kind) for x, y, kind in marks])
        yield in_the_corner([(y_sign * y, x_sign * x, kind) for x, y, kind in marks])


class PlainGame:
    def __init__(self, width, height, misere=True, max_length=None):
        self.dots = {(x, y) for x in range(width) for y in range(height)}
        self.misere, self.max_length = misere, max_length or max(width, height)
        self.start, self.known = State(), {}
        named = {
            "size": (width, height) != (4, 4) and f"{width}x{height}",
            "rules": not misere and "normal",
            "max_length": self.max_length < max(width, height) - 1 and max_length,
        }
        self.settings = {name: cell for name, cell in named.items() if cell}  # as rows name them
        self._recent_moves = lru_cache(1000)(self.moves)  # paths often start alike

    @classmethod
    def from_diagram(cls, diagram, misere=True, max_length=None):
        grid, *lines = diagram.split()
        signs = {(x, y): s for y, row in enumerate(grid.split("/")) for x, s in enumerate(row)}
        game, crossings = cls(*(1 + last for last in max(signs)), misere, max_length), set()
        dots = {name(dot): dot for dot in signs}
        for line in lines:
            (x, y), (to_x, to_y) = sorted(map(dots.get, line.split("-")))
            slope = (to_y > y) - (to_y < y)
            odd = range(1, 2 * (to_x - x), 2) if slope else ()
            crossings |= {(2 * x + half, 2 * y + slope * half) for half in odd}
        used, ends = (frozenset(d for d in signs if signs[d] in kind) for kind in ("oE", "E"))
        game.start = State(used, ends, frozenset(crossings))
        return game

    def moves(self, state):
        """The state after each legal move, by the move's name."""
        found = {}
        for start in state.ends or self.dots - state.used:
            for dx, dy in DIRECTIONS:
                (x, y), used, crossings = start, state.used | {start}, state.crossings
                for _ in range(self.max_length):
                    stop, middle = (x + dx, y + dy), (2 * x + dx, 2 * y + dy)
                    if stop not in self.dots or stop in used or middle in crossings:
                        break
                    (x, y), used = stop, used | {stop}
                    if dx and dy:
                        crossings = crossings | {middle}
                    if state.ends or start < stop:
                        ends = state.ends ^ {start, stop}
                        found[f"{name(start)}-{name(stop)}"] = State(used, ends, crossings)
        return found

    def value(self, state):
        if state not in self.known:
            self.known[state] = self._work_out([self.value(s) for s in self.moves(state).values()])
        return self.known[state]

    def _work_out(self, children):
        if not children:
            return Value(self.misere, 0, 0, 1)
        wins = [child.moves_left for child in children if not child.mover_wins]
        left = min(wins) if wins else max(child.moves_left for child in children)
        grundy = min(set(range(len(children) + 1)) - {child.grundy for child in children})
        return Value(bool(wins), left + 1, grundy, sum(child.games for child in children))

    def what_matters(self, state):
        """The dots in reach, and the ends and crossings among them, at doubled coordinates."""
        free, seen = self.dots - state.used, list(state.ends)
        marks, blocked = set(), []
        for x, y in seen:
            for dx, dy in DIRECTIONS:
                if (dot := (x + dx, y + dy)) not in free:
                    continue
                if (middle := (2 * x + dx, 2 * y + dy)) in state.crossings:
                    blocked.append((middle, dot))
                    continue
                marks.add((2 * x, 2 * y, "end" if (x, y) in state.ends else "free"))
                if dot not in seen:
                    seen.append(dot)
                    marks.add((2 * dot[0], 2 * dot[1], "free"))
        marks |= {(*middle, "crossing") for middle, dot in blocked if dot in seen}
        return in_the_corner(marks)

    def play(self, path):
        state = self.start
        for move in path.split():
            state = self._recent_moves(state)[move]
        return state

    def answer(self, path):
        """The columns of `best-move` for a path, less its line."""
        state, played = self.play(path), len(path.split())
        value, players = self.value(state), ("first", "second")
        goal = (not value.mover_wins, value.moves_left - 1)
        best = [move for move, after in self.moves(state).items() if self.value(after)[:2] == goal]
        answer = {
            "to_move": players[played % 2] if best else None,
            "winner": players[(played + (not value.mover_wins)) % 2],
            "moves_left": value.moves_left,
            "best_move": min(best, key=name_order, default=None),
        }
        return answer if self.misere else answer | {"grundy": value.grundy}

    def random_path(self, random, most_moves=121, state=None):
        state, path = state or self.start, []
        while len(path) < most_moves and (moves := self._recent_moves(state)):
            path.append(random.choice(sorted(moves)))
            state = moves[path[-1]]
        return " ".join(path)


class PrunedGame(PlainGame):
    """The same values, sooner: it works out what is in reach once, whichever way up that is."""

    def value(self, state):
        key = self.what_matters(state) if state.ends else state
        if key not in self.known:
            value = self._work_out([self.value(s) for s in self.moves(state).values()])
            self.known |= dict.fromkeys(turns_and_mirrors(key) if state.ends else [key], value)
        return self.known[key]


if __name__ == "__main__":
    print(PlainGame(4, 4).value(State()))
