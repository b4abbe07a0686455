"""The table as a file: who can read it, and what happens when it is not what it should be."""

import json
import random
import shutil

import duckdb
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from plain_solver import PlainGame
from running import CASES, error, row, rows, run

from holdline_cli import FileError, Game
from holdline_cli._solver import verify_table
from holdline_cli._store import container
from holdline_cli._store.places import open_file
from holdline_cli._store.table import READABLE_COLUMNS, writing_table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "4x3.parquet"
    run("solve", "--size", "4x3", "--rules", "normal", "-o", path)
    return path


def forged(source, target, change, readable=False):
    """A copy with right checksums, in which `change(number, rows, texts)` has edited each block."""
    original = open_file(source)
    with writing_table(target, original.variant, readable) as writer:
        for number in range(original.parquet.block_count):
            block = original.block(number)
            texts = original.parquet.texts(number, READABLE_COLUMNS) if readable else None
            writer.add(change(number, block, texts) or block, texts)
        writer.finish(original.summary)
    return target


def test_pandas_duckdb_and_polars_read_the_same_rows(table):
    expected = pq.read_table(table).to_pylist()
    assert len(pd.read_parquet(table)) == len(expected) == 1390
    assert polars.read_parquet(table).to_dicts() == expected
    assert duckdb.read_parquet(str(table)).fetchall() == [tuple(r.values()) for r in expected]
    assert len({(r["board"], r["ends"]) for r in expected}) == len(expected)


def test_a_person_can_read_the_rows(table):
    plain = PlainGame(4, 3, misere=False)
    for stored in pq.read_table(table).to_pylist():
        assert stored.items() >= plain.answer(stored["path"]).items()


def test_the_metadata_names_the_game_and_the_format(table):
    metadata = pq.read_metadata(table).metadata
    found = [metadata[b"holdline." + name] for name in (b"size", b"rules", b"format_version")]
    assert found == [b"4x3", b"normal", b"1"]


def test_a_named_table_brings_its_rules_and_refuses_others(table):
    assert row("outcome", "--table", table)["grundy"] == 3
    assert row("outcome", "--table", table, "--size", "4x3")["moves_left"] == 5
    for other in (["--rules", "misere"], ["--size", "3x4"], ["--max-length", "1"]):
        assert "found 4x3 normal, expected" in error("outcome", "--table", table, *other, status=1)


def test_a_stored_table_for_other_rules_is_never_used(table, home):
    home.mkdir()
    shutil.copy(table, home / "4x3-misere.parquet")
    assert "other rules" in error("outcome", "--size", "4x3", status=1)


def test_files_of_format_version_1_still_open_whole():
    for name, rows_in_it in (("3x3-normal", 128), ("4x3-without-paths", 1390), ("4x4-proof", None)):
        path = CASES / "format-1" / f"{name}.parquet"
        checked = row("verify", path)
        assert checked["rows"] == (rows_in_it or pq.read_metadata(path).num_rows)
        assert row("best-move", "--table", path)["winner"] == checked["winner"] == "first"


@pytest.mark.parametrize("whole_below", [0, 10**6], ids=["read by blocks", "read whole"])
def test_a_flipped_bit_never_changes_an_answer(table, tmp_path, monkeypatch, whole_below):
    monkeypatch.setattr(container, "_READ_WHOLE_BELOW", whole_below)
    good, copy, rng, refused = table.read_bytes(), tmp_path / "copy.parquet", random.Random(5), 0
    expected = pq.read_table(table, columns=["moves_left", "grundy", "board", "ends"]).to_pydict()
    for _ in range(400):
        damaged = bytearray(good)
        damaged[rng.randrange(len(good))] ^= 1 << rng.randrange(8)
        copy.write_bytes(damaged)
        try:
            opened = open_file(copy)
            keys, moves_left, grundy = map(
                np.concatenate,
                zip(*map(opened.block, range(opened.parquet.block_count)), strict=True),
            )
        except FileError as refusal:
            assert "holdline" in str(refusal)
            refused += 1
        else:
            assert str(opened.variant) == "4x3 normal"
            assert (moves_left.tolist(), grundy.tolist()) == (
                expected["moves_left"],
                expected["grundy"],
            )
            assert divmod(keys, 1024)[0].tolist() == expected["board"]
            assert divmod(keys, 1024)[1].tolist() == expected["ends"]
    assert refused > 100


@pytest.mark.parametrize("command", ["verify", "outcome"])
def test_files_that_are_not_tables(table, tmp_path, command):
    good, path = table.read_bytes(), tmp_path / "table.parquet"

    def message():
        return error(command, "--table", path, status=1)

    assert "No such file" in message()
    for length in (5, len(good) // 2, len(good) - 1):
        path.write_bytes(good[:length])
        assert "cut short" in message()
    for content in (b"", b"path\na1-b1\n"):
        path.write_bytes(content)
        assert "not a Parquet file" in message()
    pq.write_table(pa.table({"path": ["a1-b1"]}), path)
    assert "without Holdline's metadata" in message()
    rows_read = pq.read_table(table)
    newer = rows_read.schema.metadata | {b"holdline.format_version": b"2"}
    pq.write_table(rows_read.replace_schema_metadata(newer), path)
    assert "found format version 2, expected 1. Upgrade" in message()


def test_a_copy_made_by_another_program_opens_unless_it_was_edited(table, tmp_path):
    copy, rows_read = tmp_path / "copy.parquet", pq.read_table(table)
    pq.write_table(rows_read, copy, row_group_size=100)
    assert row("verify", copy)["result"] == "ok"
    pq.write_table(rows_read.slice(1), copy)
    assert "found 1,389 rows, expected 1,390" in error("verify", copy, status=1)
    column = rows_read.schema.get_field_index("moves_left")
    pq.write_table(rows_read.set_column(column, "moves_left", rows_read["grundy"]), copy)
    assert "fail their checksum" in error("outcome", "--table", copy, status=1)


@pytest.fixture(params=["one window", "many windows"])
def memory(request, monkeypatch):
    monkeypatch.setattr(verify_table, "ROWS_PER_BLOCK", 10**6)
    return ["--memory", "2GB" if request.param == "one window" else "370MB"]


def test_verify_passes_a_true_copy(table, tmp_path, memory):
    copy = forged(table, tmp_path / "copy.parquet", lambda *_: None)
    assert row("verify", copy, *memory)["result"] == "ok"


@pytest.mark.parametrize("column", ["moves_left", "grundy"])
@pytest.mark.parametrize("block_number", [0, 4, 11])
def test_verify_finds_a_changed_value(table, tmp_path, memory, column, block_number):
    def change(number, block, texts):
        if number == block_number:
            getattr(block, column)[-1] += 2

    copy = forged(table, tmp_path / "copy.parquet", change)
    assert f"has {column}" in error("verify", copy, *memory, status=1)


@pytest.mark.parametrize("block_number", [1, 5, 11])
def test_verify_finds_a_missing_row(table, tmp_path, memory, block_number):
    def change(number, block, texts):
        return block.take(slice(1, None)) if number == block_number else None

    copy = forged(table, tmp_path / "copy.parquet", change)
    assert "has no row" in error("verify", copy, *memory, status=1)
    with pytest.raises(FileError, match="has no row"):
        Game(table=copy).export()


def test_verify_finds_rows_out_of_order(table, tmp_path):
    copy = forged(
        table, tmp_path / "copy.parquet", lambda n, block, _: block.take(slice(None, None, -1))
    )
    assert "out of order" in error("verify", copy, status=1)


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("path", "a1-a2"),
        ("path", "a1-b3"),
        ("to_move", None),
        ("winner", "nobody"),
        ("best_move", "a1-b3"),
    ],
)
def test_verify_finds_a_wrong_readable_cell(table, tmp_path, column, text):
    def change(number, block, texts):
        if number == 5:
            texts[column][3] = text

    copy = forged(table, tmp_path / "copy.parquet", change, readable=True)
    assert f"wrong {column}" in error("verify", copy, status=1)


def test_verify_reads_the_file_afresh(table, tmp_path):
    game = Game(table=shutil.copy(table, tmp_path / "copy.parquet"))
    game.verify()
    (tmp_path / "copy.parquet").write_bytes(table.read_bytes()[:-9])
    with pytest.raises(FileError, match="cut short"):
        game.verify()


def test_tables_lists_what_is_stored(home):
    assert rows("tables") == []
    run("solve", "--size", "3x3", "--max-length", 1)
    (home / "stray.parquet").write_text("hello")
    listed, stray = rows("tables")
    assert (listed["size"], listed["rules"], listed["max_length"]) == ("3x3", "misere", 1)
    assert listed["bytes"] == (home / "3x3-misere-max1.parquet").stat().st_size
    assert listed["table"] == str(home / "3x3-misere-max1.parquet")
    assert "not a Holdline table" in stray["error"]
    assert rows("tables", "--size", 3, "--max-length", 1) == [listed]
    assert rows("tables", "--size", 3) == []


def test_the_first_query_builds_the_table_and_says_so(home):
    first, second = (run("outcome", "--size", 3, "--format", "json") for _ in range(2))
    assert "Building the table for 3x3 misere" in first.stderr
    assert second.stderr == ""
    assert json.loads(first.stdout) == [
        {"path": "", "to_move": "first", "winner": "first", "moves_left": 4, "size": "3x3"}
    ]


@pytest.mark.parametrize("command", [["stats"], ["export", "--depth", 1], ["verify"]])
def test_a_long_solve_is_never_started_unasked(home, command):
    message = error(*command, "--size", "6x6", "--rules", "normal", status=1)
    assert "`holdline solve --size 6x6 --rules normal`" in message
    assert not home.exists()
