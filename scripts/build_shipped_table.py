"""Rebuild the table that comes with the package, so that a first query needs no compile."""

from holdline_cli import Game
from holdline_cli._game.variant import Variant
from holdline_cli._store.places import shipped_table

if __name__ == "__main__":
    target = shipped_table(Variant.parse())
    Game().solve(target)
    print(Game(table=target).verify().to_string(index=False))
