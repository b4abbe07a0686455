"""Files whose checksums are right, but whose metadata or values cannot be."""

import json
import random

import pytest
from forging import NONSENSE, PROOF, TABLE, edited, facts_of
from running import error, rows, run

from holdline_cli import FileError, Game
from holdline_cli._store.places import open_file
from holdline_cli._store.table import writing_table


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy.parquet"


@pytest.mark.parametrize("source", [TABLE, PROOF], ids=["table", "proof"])
def test_any_key_that_is_missing_or_nonsense(source, copy):
    run("verify", edited(source, copy))
    for name, true in facts_of(source).items():
        for text in {None, *NONSENSE} - {true} if name != "checksum" else ():
            with pytest.raises(FileError, match="is damaged"):
                Game(table=edited(source, copy, **{name: text}))


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        (TABLE, {"kind": "proof"}),
        (PROOF, {"kind": "table"}),
        (TABLE, {"kind": "book"}),
        (TABLE, {"format_version": "0"}),
        (TABLE, {"rules": "misere", "grundy": "null"}),
        (TABLE, {"size": "2x2"}),
        (TABLE, {"size": "8x8"}),
        (TABLE, {"moves_left": "100"}),
        (TABLE, {"games": str(10**40)}),
        (TABLE, {"first_keys": "[0]"}),
        (TABLE, {"first_keys": str(json.loads(facts_of(TABLE)["first_keys"])[::-1])}),
        (PROOF, {"claims": '[{"path": "", "opening": "a2-d2"}]'}),
        (PROOF, {"claims": '[{"path": "", "winner": "first", "opening": "a1-b3"}]'}),
        (PROOF, {"claims": '[{"path": "", "winner": "first", "opening": " "}]'}),
        (PROOF, {"claims": '[{"path": 5, "winner": "first"}]'}),
    ],
    ids=lambda value: str(value)[:50] if isinstance(value, dict) else value.stem,
)
def test_metadata_that_cannot_be_true(source, changes, copy, monkeypatch):
    edited(source, copy, **changes)
    for command in ("outcome", "best-move", "openings", "verify"):
        assert "is damaged" in error(command, "--table", copy, status=1)
    monkeypatch.setenv("HOLDLINE_HOME", str(copy.parent))
    assert "is damaged" in rows("tables")[0]["error"]


@pytest.mark.parametrize("column", ["moves_left", "grundy"])
@pytest.mark.parametrize("value", [-3, 9, 100])
def test_an_impossible_value_is_never_an_answer(copy, column, value):
    table = open_file(TABLE)
    with writing_table(copy, table.variant, readable=False) as writer:
        for block in map(table.block, range(table.parquet.block_count)):
            getattr(block, column)[random.Random(1).randrange(len(block.keys))] = value
            writer.add(block)
        writer.finish(table.summary)
    message = error("outcome", "--table", copy, "--path", "a1-b1", status=1)
    assert "is damaged" in message
    assert f"has {column} {value}" in message


def test_tables_and_proofs_each_have_their_own_versions(copy):
    edited(PROOF, copy, format_version="3")
    assert "found format version 3, expected 2" in error("verify", copy, status=1)
    edited(TABLE, copy, format_version="2")
    assert "found format version 2, expected 1" in error("verify", copy, status=1)
    assert "over the table" in error("openings", "-o", copy, status=2)
