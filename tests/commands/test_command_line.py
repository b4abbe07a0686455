"""What every command shares: columns, streams, exit statuses and start-up."""

import re
import shlex
import subprocess
import sys

import pexpect
import pyarrow.parquet as pq
import pytest
from running import ABOUT_THE_ROWS, COMMAND, error, finish, row, run, spawn

from holdline_cli import __version__


@pytest.mark.parametrize(
    ("command", "columns"),
    [
        ("solve", "size,rules,winner,moves_left,rows,games,table"),
        ("solve --size 2 --rules normal", "size,rules,winner,moves_left,rows,games,table,grundy"),
        ("outcome --rules misère", "path,to_move,winner,moves_left"),
        ("outcome --rules normal", "path,to_move,winner,moves_left,grundy,rules"),
        ("best-move", "path,to_move,winner,moves_left,best_move,line,path_after"),
        ("moves", "path,move,result,winner,moves_left,path_after"),
        ("moves --legal", "path,move,path_after"),
        ("strategy", "path,move,moves_left"),
        ("puzzles --count 1", "number,path,to_move,moves_left,solution,choices"),
        ("count --depth 1", "depth,sequences,finished"),
        ("count --depth 1 --by-move", "move,sequences,finished"),
        (
            "review --summary",
            "path,moves,finished,winner,decided_at,first_blunders,second_blunders",
        ),
        ("openings", "move,winner,moves_left,same_as,path"),
        ("export --depth 1", "path,to_move,winner,moves_left,best_move"),
        ("prove", "path,winner,best_move,nodes,proof"),
        (
            "review",
            "number,player,move,winner_before,winner_after,verdict,best_move,quality,refutation",
        ),
        (
            "stats",
            "by,number,classes,positions,first_wins,second_wins,games,first_games,second_games",
        ),
        ("verify --size 2", "file,kind,size,rules,max_length,path,winner,rows,result"),
        ("tables", "size,rules,max_length,winner,moves_left,rows,bytes,table,error"),
    ],
)
def test_a_pipe_gets_csv_with_these_columns(command, columns):
    assert run(*command.split()).stdout.splitlines()[0] == columns


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("outcome --size 1", "a line needs two dots"),
        ("outcome --path a1-b1 --input games.csv", "not both"),
        ("outcome --path a1-d4 --path d4-d2", "give it once"),
        ("outcome --path a1-d4 d4-d2", "in quotes after --path"),
        ("outcome --path games.csv", "use --input"),
        ("outcome --path (1,1)-(4,4)", "counts from 0"),
        ("outcome --column path", "--input"),
        ("outcome --threads 0", "threads"),
        ("outcome --memory 4", "needs a unit"),
        ("outcome --memory lots", "such as 4GB"),
        ("outcome --time-limit nan", "time limit"),
        ("outcome -o answer.doc", "names no format"),
        ("solve -o table.csv", "a Parquet file"),
        ("prove -o -", "a Parquet file"),
        ("crosscheck", "COMMAND"),
        ("help reveiw", "No such command 'reveiw'"),
        ("export", "--depth N or --all"),
        ("export --classes --all", "one of"),
        ("export --all --moves-left 2", "goes with --classes"),
        ("export --classes --moves-left -1", "0 or more"),
        ("export --depth 0", "1 or more"),
        ("prove --all-openings --path a1-b1", "not both"),
    ],
)
def test_a_wrong_option(command, cause):
    assert cause in error(*command.split(), status=2)


def test_a_table_or_a_proof_gives_way_only_to_its_own_kind(tmp_path):
    run("solve", "--size", 2, "-o", table := tmp_path / "table.parquet")
    assert "over the table" in error("openings", "--table", table, "-o", table, status=2)
    assert "over the table" in error("verify", table, "-o", table, status=2)
    assert "over the table" in error("prove", "-o", table, status=2)
    run("verify", table)
    run("prove", "--size", 2, "-o", proof := tmp_path / "proof.parquet")
    assert "over the proof" in error("solve", "-o", proof, status=2)


def test_closed_streams_do_no_harm():
    shell = f"{shlex.join(COMMAND)} solve --size 2 2>&- && {shlex.join(COMMAND)} play --size 2 <&-"
    output = subprocess.check_output(shell, shell=True, text=True)
    assert "2x2,misere,second" in output
    assert "Stopped." in output


def test_a_terminal_gets_text_and_a_progress_bar_and_a_pipe_gets_neither(home):
    assert "winner: first" in pexpect.run(
        " ".join([*COMMAND, "solve"]), encoding="utf-8", timeout=200
    )
    # A small board is solved before a bar is due.
    with pexpect.spawn(" ".join([*COMMAND, "solve --size 6x5"]), timeout=200) as terminal:
        terminal.expect("finding classes")
    output, messages = finish(spawn("solve", "--size", 5))
    assert output.startswith("size,")
    assert re.fullmatch(ABOUT_THE_ROWS, messages)


@pytest.mark.parametrize(
    ("options", "named_by"),
    [
        (["--size", "3x2", "--rules", "normal"], "one of their paths"),
        (["--size", "5x5", "-o", "my table.parquet"], "a key"),
    ],
)
def test_solve_says_what_a_row_is_and_how_to_get_paths(tmp_path, monkeypatch, options, named_by):
    monkeypatch.chdir(tmp_path)
    said = run("solve", *options).stderr
    assert f"class of positions that play alike, named by {named_by}" in said
    run(*shlex.split(re.search("`holdline (export .*)`", said)[1]))
    (found,) = pq.read_table("paths.parquet", filters=[("path", "=", "a1-b1")]).to_pylist()
    game = [word.replace("-o", "--table") for word in options]
    assert row("outcome", *game, "--path", "a1-b1").items() <= found.items()


def test_a_reader_that_leaves_early_ends_the_command_quietly():
    run("export", "--depth", 1)
    process = spawn("export", "--all")
    assert process.stdout.readline().startswith("path,")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize(
    ("command", "spared"),
    [
        ("best-move --path a1-b1", {"numba", "pandas", "matplotlib", "tqdm", "distributed"}),
        ("solve", {"pandas", "matplotlib", "distributed", "scipy._lib"}),
        ("export --sample 100", {"numba", "pandas", "pyspiel"}),
        ("show --path a1-b1", {"numpy", "pyarrow"}),
        ("count --size 8 --depth 2", {"numpy", "pyarrow"}),
        ("moves --legal --size 8", {"numpy", "pyarrow"}),
        ("strategy", {"numba", "pandas", "matplotlib"}),
        ("--help", {"numpy", "pyarrow", "concurrent"}),
    ],
)
def test_heavy_libraries_are_loaded_only_where_needed(command, spared):
    traced = [sys.executable, "-X", "importtime", *COMMAND[1:], *command.split()]
    trace = subprocess.run(traced, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in trace.splitlines()}
    assert "click" in loaded
    assert not loaded & spared


@pytest.mark.parametrize("command", [[], ["best-move"], ["help"]])
def test_help_is_a_command_too(command):
    assert run("help", *command).stdout == run(*command, "--help").stdout


def test_version():
    assert run("--version").stdout == f"holdline {__version__}\n"


def test_completion(monkeypatch):
    assert "_HOLDLINE_COMPLETE=zsh_complete" in run("completion", "zsh").stdout
    monkeypatch.setenv("_HOLDLINE_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "holdline best")
    monkeypatch.setenv("COMP_CWORD", "1")
    assert finish(spawn())[0] == "plain,best-move\n"


@pytest.mark.parametrize(
    "command",
    ["outcome", "best-move", "moves", "review", "describe", "show", "strategy", "prove", "play"],
)
def test_every_command_tells_its_doubt_about_a_path(command):
    said = run(command, "--path", "a1-d4 d4-d2 oops again", input="quit\n").stderr
    assert said.count("Took 'oops again' for a remark.") == 1


def test_help_starts_with_the_main_job_and_keeps_the_rare_options_apart():
    assert re.findall(r"^  ([a-z][a-z-]+)  ", run("--help").stdout, re.MULTILINE)[0] == "solve"
    common, odd = run("outcome", "--help").stdout.split("If a sheet is misread:")
    assert ("--input" in common, "--encoding" in common, "--encoding" in odd) == (True, False, True)
