"""The pages that a teacher hands back."""

import re
import warnings
from itertools import product

import matplotlib
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.textpath import TextPath
from running import error, rows, run

from holdline_cli import Game, OptionError
from holdline_cli._render import canvas, review_pages

GAMUT = "a3-c1 c1-c4 c4-d4 a3-a4 d4-d2 a4-b3 d2-d1 b3-b4"
SHEET = f"A,B,game\nAnn,Bo,{GAMUT}\nCy,Di,a1-d4 d4-d2 b1-b2\nEve,Flo,\nGus,Hal,a1-b3\n"


@pytest.fixture
def pages(monkeypatch, tmp_path):
    """The axes of each page of a PDF, as they are drawn."""
    drawn, stacked = [], canvas._stacked

    def noting(own):
        drawn.extend((figure := stacked(own)).axes)
        return figure

    monkeypatch.setattr(canvas, "_stacked", noting)
    monkeypatch.setattr(canvas.gc, "collect", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    return drawn


def texts(page):
    return [text.get_text() for text in page.texts]


def words(page):
    return " ".join(" ".join(texts(page)).split())


def assert_within_margins(page):
    paper = page.figure.bbox.padded(-0.3 * page.figure.dpi)
    assert all(paper.count_contains(t.get_window_extent().corners()) == 4 for t in page.texts)


@pytest.mark.parametrize("option", [["--keep-legal"], ["--summary"], ["--players", "A,B"]])
def test_a_page_for_each_game(pages, option, tmp_path):
    asked = ["review", "--input", "-", *option]
    plotted = run(*asked, "--plot", "marked.pdf", input=SHEET, status=1)
    assert plotted.output == run(*asked, input=SHEET, status=1).output
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "marked.pdf").read_bytes())) == 3
    whole, cut, bad = pages
    headings = ["A: Ann  ·  B: Bo", "A: Cy  ·  B: Di", "A: Gus  ·  B: Hal"]
    assert [texts(page)[0] for page in pages] == headings
    assert [text.get_text() for text in whole.texts if text.get_bbox_patch()] == list("12345678")
    assert re.findall(r"(\d)\. (\w+): (\S+) Better: (\S+)", words(whole)) == [
        (str(row["number"]), row["player"].capitalize(), row["move"], row["best_move"])
        for row in rows("review", "--path", GAMUT)
        if row["verdict"] == "blunder"
    ]
    assert "move 3 (b1-b2) does not start from an end" in words(cut)
    assert ("made no blunder" in words(cut)) == ("--keep-legal" in option)
    assert "no review: move 1 (a1-b3) is not straight" in words(bad)


def test_cells_stay_text(pages, monkeypatch):
    monkeypatch.setattr(review_pages, "_FONTS", "DejaVu Sans")
    sheet = f'$name$,secret,long,game\n"$\\nope$ <b>\x1b\n李 Émile",7,{"W" * 999},a1-d4\n'
    with warnings.catch_warnings(action="error"):
        said = run("review", "--input", "-", "--keep", "1,3", "--plot", "a.pdf", input=sheet).stderr
    (page,) = pages
    assert words(page).startswith(r"$name$: $\nope$ <b>\x1b \u674e Émile · long: WWW")
    assert ("secret" in words(page), "found no font" in said) == (False, True)
    assert_within_margins(page)


def test_cells_that_do_not_fit_are_mentioned(pages):
    sheet = f"a,b,c,d,name,game\n{('no ' * 20 + ',') * 4}Ann,a1-d4\n"
    assert "--keep" in run("review", "--input", "-", "--plot", "a.pdf", input=sheet).stderr
    assert texts(pages[0])[0].endswith("…")


def test_many_blunders_fit_on_the_page(pages):
    game = Game("5x4", notation="xy", max_length=1)
    position = game.position()
    while not position.is_over:
        position = position.play(game.moves(position).move.iloc[-1])
    review = game.review(position, plot="game.pdf")
    assert words(pages[0]).count("Better") == (review.verdict == "blunder").sum() > 6
    assert_within_margins(pages[0])


def test_the_api_and_one_path(pages, tmp_path):
    Game().batch("review", ["a1-b1", "", "a1-b1"], diagram="E../.o./...", plot="games.svg")
    run("review", "--path", "a1-b1", "--summary", "--plot", "game.png")
    assert [words(page).count("Hold That Line") for page in pages] == [1, 1, 1]
    assert "no board to draw" in run("review", "--plot", "none.pdf").stderr
    assert {file.name for file in tmp_path.iterdir()} == {"games.svg", "game.png"}
    with pytest.raises(OptionError, match="ends in"):
        Game().review("a1-b1", plot="game.gif")


@pytest.mark.parametrize(
    ("games", "name", "cause"), [(6, "a.png", "PDF"), (1001, "a.pdf", "1,000")]
)
def test_too_many_games_are_refused_before_any_work(pages, tmp_path, games, name, cause):
    (tmp_path / "games.csv").write_text("a1-b1\n" * games)
    assert cause in error("review", "--input", "games.csv", "--plot", name, status=2)


def test_a_users_matplotlibrc_changes_no_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [["review", "--path", GAMUT], ["show", "--hints", "--path", "a1-d4"]]
    own = {"text.usetex": True, "savefig.bbox": "tight", "font.size": 30, "font.family": "nowhere"}
    for command, ending in product(commands, ["png", "pdf"]):
        run(*command, "--plot", f"plain.{ending}")
        with matplotlib.rc_context(own):
            run(*command, "--plot", f"styled.{ending}")
            assert matplotlib.rcParams["font.size"] == 30
        plain, styled = (tmp_path / f"{name}.{ending}" for name in ("plain", "styled"))
        assert plain.read_bytes() == styled.read_bytes()


def test_a_font_without_a_bold_face_is_used_in_silence(pages, monkeypatch, caplog):
    monkeypatch.setattr(review_pages, "_FONTS", "DejaVu Sans, STIXSizeFiveSym")
    run("review", "--input", "-", "--plot", "marked.pdf", input=f"name,path\nAnn,{GAMUT}\n")
    assert "STIXSizeFiveSym" in pages[0].texts[0].get_fontfamily()
    assert caplog.messages == []


def test_hebrew_is_drawn_from_right_to_left(pages):
    """The first letter is the only one that rises above the others."""
    run("review", "--input", "-", "--plot", "marked.pdf", input=f"name,path\nלמם,{GAMUT}\n")
    heading = pages[0].texts[0]
    outline = TextPath((0, 0), heading.get_text().split()[-1], prop=heading.get_fontproperties())
    highest = outline.vertices[outline.vertices[:, 1].argmax()]
    assert highest[0] > outline.get_extents().x1 / 2


def test_an_image_of_five_pages_takes_one_canvas(tmp_path, monkeypatch):
    sizes, make = [], RendererAgg.__init__

    def noting(self, width, height, dpi):
        sizes.append(width * height)
        make(self, width, height, dpi)

    monkeypatch.setattr(RendererAgg, "__init__", noting)
    run("review", "--input", "-", "--plot", tmp_path / "marked.png", input=f"{GAMUT}\n" * 5)
    assert sum(sizes) < 1.1 * max(sizes)
