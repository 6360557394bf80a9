"""The example notebook, in a real kernel, from `arena new` to a submitted bot."""

import os
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.cli import arena, arena_json


@pytest.mark.browser
def test_it_runs_from_the_top_shows_the_viewer_and_submits_its_bot(tmp_path, monkeypatch, browser):
    arena("new", folder := tmp_path / "first", "--from", "notebook")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(folder / "bot.ipynb", 4)
    for cell in notebook.cells:
        cell.source += " --sandbox none" * cell.source.startswith("!arena")
    NotebookClient(notebook, timeout=240, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.get("text", "") for output in outputs)
    for words in ("MyBot is ready", "left out what only tries or shows bots", "first passed"):
        assert words in printed
    assert "\x1b[2K" not in printed, "a cell cannot erase a spinner's line"
    assert "first" in [row["name"] for row in arena_json("bots", "list")]

    view, deal, scores, replay = [output.data["text/html"] for output in outputs if "data" in output]
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_content(view + deal + scores + replay)
    for words in ("The turn of seat 0", "K♠", "Seat 0 to move", "MyBot", "±"):
        assert words in page.inner_text("body")
    viewer = page.frame_locator("iframe").locator(".viewer")
    viewer.get_by_role("button", name="Step forward").click()
    page.wait_for_timeout(600)
    assert "step=1" in viewer.get_attribute("data-place") and errors == []
    page.close()
