"""`lapilli view` on an X display, driven as a user would. It keeps up with any pace of input, so tests wait
only for results."""
import json
import math
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import scenes
from desktop import Desktop, Viewer, needs_windows
from harness import PROGRAM, lapilli, refusal

pytestmark = needs_windows

# The picture is the left 500 x 500 of the window, and the camera looks down at the origin from the south.
SIZE = "860x500"
CENTRE = (250, 250)
TIMELINE = {"left": 148, "right": 390, "y": 450}
SCENE = """// My own notes.
{
  "terrain": {"heightfield": "./ground.tif"},
  "camera": {"enu": [0, -200, 200], "look_at": [0, 0, 0], "fov": 90},
  "emitters": [
    {
      "name": "spring", /* by the chapel */
      "preset": "fountain",
      "position": {"enu": [0, 0, 1]},
      "rate": 1e2, // measured in May
      "lifetime": 2,
      "speed": [20, 30],
      "size": 6, "color": "#00ff00"
    }
  ]
}
"""


def rate_slider(emitters=1):
    return 730, 261 + 30 * emitters


def parsed(text):
    return json.loads(re.sub(r"// .*|/\*.*?\*/", "", text))


@pytest.fixture(scope="module")
def desktop():
    with Desktop((900, 560)) as shared:
        yield shared


@pytest.fixture
def file():
    scenes.write_heightfield()
    Path("scene.json").write_text(SCENE)
    return Path("scene.json")


def view(desktop, name="scene.json"):
    return Viewer(desktop, name, "--size", SIZE, "--paused", "--time", 5)


def set_rate(viewer, rate, emitters=1):
    viewer.click(rate_slider(emitters))
    viewer.enter(str(rate))


def alive(count):
    return lambda report: report["alive"] == count


def save(viewer, name="scene.json"):
    viewer.titled(name + "*")
    viewer.keys("ctrl+s")
    viewer.titled(name)


def test_place_edit_scrub_save_and_reopen(desktop, file):
    with view(desktop) as viewer:
        viewer.rest(alive(200))
        desktop.until(lambda: (desktop.screenshot() @ [-1, 1, -1] > 100).sum() > 100)
        set_rate(viewer, 250)
        viewer.rest(alive(500))
        # The timeline is 10 s long, and a tenth of the way along it a second's worth have been born.
        tenth = round(0.9 * TIMELINE["left"] + 0.1 * TIMELINE["right"])
        viewer.drag((300, TIMELINE["y"]), (tenth, TIMELINE["y"]))
        assert viewer.rest(lambda report: report["time"] == 1)["alive"] == pytest.approx(250, abs=1)
        viewer.click((375, 250))
        save(viewer)
        shown = viewer.rest(lambda report: report["alive"] > 251)["alive"]
        viewer.keys("ctrl+q")
        assert viewer.process.wait(120) == 0

    text = file.read_text()
    assert text.startswith(SCENE.replace("1e2", "250")[:SCENE.index("\n  ]")])
    placed = parsed(text)["emitters"][1]
    assert placed["preset"] == "fountain"
    lapilli("simulate", file, "--until", 0, "--particles", "born.csv")
    born = [row for row in scenes.read_csv("born.csv") if row["emitter"] == placed["name"]]
    # Half of the way to the picture's edge, in a field of 90 degrees.
    assert scenes.columns(born, "east", "north")[0] == pytest.approx([math.hypot(200, 200) / 2, 0], abs=2)
    assert sorted(path.name for path in Path().iterdir()) == ["born.csv", "ground.tif", "scene.json"]

    with Viewer(desktop, file, "--paused", "--time", 1) as viewer:
        assert viewer.rest()["alive"] == shown


def test_a_drag_is_one_edit_and_can_be_undone(desktop, file):
    with view(desktop) as viewer:
        x, y = rate_slider()
        viewer.drag((x, y), (x + 40, y))
        save(viewer)
        assert parsed(file.read_text())["emitters"][0]["rate"] == 160
        viewer.drag(CENTRE, (125, 250))
        save(viewer)
        moved = parsed(file.read_text())["emitters"][0]["position"]["enu"]
        assert moved == pytest.approx([-math.hypot(200, 200) / 2, 0, 1], abs=0.02)
        viewer.keys("ctrl+z", "ctrl+z")
        save(viewer)
        assert file.read_text() == SCENE


def test_orbiting_moves_the_picture_and_edits_nothing(desktop, file):
    with view(desktop) as viewer:
        viewer.rest()
        before = desktop.screenshot()
        viewer.drag((100, 150), (200, 100))
        desktop.until(lambda: (np.abs(desktop.screenshot() - before).max(axis=2) > 10).sum() > 20000)
        viewer.keys("ctrl+q")
        assert viewer.process.wait(120) == 0


def test_it_follows_the_file_and_keeps_the_last_good_scene(desktop, file):
    with view(desktop) as viewer:
        viewer.rest(alive(200))
        file.write_text(SCENE.replace("1e2", "300"))
        viewer.rest(alive(600))
        for broken, words in [(SCENE[:-10], "not JSON"), (SCENE.replace("lifetime", "liftime"), "lifetime"),
                              (SCENE.replace("[0, 0, 1]", "[0, 0, -50]"), "ground"),
                              (SCENE.replace("ground.tif", "gone.tif"), "gone.tif")]:
            file.write_text(broken)
            assert viewer.rest(lambda report: words in report["problem"])["alive"] == 600
        file.write_text(SCENE)
        assert viewer.rest(alive(200))["problem"] == ""


def test_it_takes_up_a_file_that_the_scene_names_when_that_comes_or_changes(desktop, file):
    grid = '"colliders": [{"sdf": {"file": "grid.f32", "cells": [2, 2, 2], "center": [50, 0, 9], '
    with view(desktop) as viewer:
        viewer.rest(alive(200))
        file.write_text(SCENE.replace("1e2", "300").replace('"emitters"',
                                                            grid + '"size": [4, 4, 4]}}], "emitters"'))
        viewer.rest(lambda report: "grid.f32" in report["problem"])
        Path("grid.f32").write_bytes(bytes(32))
        assert viewer.rest(alive(600))["problem"] == ""
        Path("grid.f32").write_bytes(bytes(5))
        viewer.rest(lambda report: "grid.f32" in report["problem"])


def test_a_value_that_cannot_run_says_why_and_is_not_saved(desktop, file):
    with view(desktop) as viewer:
        set_rate(viewer, -5)
        assert viewer.rest(lambda report: "emitters[0].rate" in report["problem"])["alive"] == 200
        viewer.keys("ctrl+s")
        viewer.rest(lambda report: "Only a scene that runs" in report["problem"])
        assert file.read_text() == SCENE


def test_neither_side_of_a_conflict_is_lost_without_asking(desktop, file):
    theirs = SCENE.replace("1e2", "300")
    with view(desktop) as viewer:
        set_rate(viewer, 50)
        viewer.rest(alive(100))
        file.write_text(theirs)
        assert viewer.rest(lambda report: report["conflict"])["alive"] == 100
        Path("elsewhere").mkdir()
        # The first answer is to save under another name.
        viewer.keys("ctrl+s", "Return")
        viewer.enter("elsewhere/mine.json")
        viewer.titled("mine.json")
    assert file.read_text() == theirs
    assert Path("elsewhere/mine.json").read_text() == SCENE.replace("1e2", "50").replace("./", "../")


def test_closing_asks_about_unsaved_work(desktop, file):
    with view(desktop) as viewer:
        set_rate(viewer, 50)
        viewer.keys("ctrl+q", "Escape")
        set_rate(viewer, 70)
        viewer.rest(alive(140))
        viewer.keys("ctrl+q", "Return")
        assert viewer.process.wait(120) == 0
    assert file.read_text() == SCENE.replace("1e2", "70")


def test_unsaved_work_outlasts_a_crash(desktop, file):
    with view(desktop) as viewer:
        set_rate(viewer, 50)
        viewer.rest(alive(100))
        desktop.until(Path(".scene.json.unsaved").exists)
    assert file.read_text() == SCENE
    with view(desktop) as viewer:
        viewer.rest(alive(200))
        viewer.keys("Return")
        save(viewer)
    assert file.read_text() == SCENE.replace("1e2", "50")
    assert not Path(".scene.json.unsaved").exists()


def test_a_dropped_dem_starts_a_scene_whose_frame_stays_put(desktop):
    axis = np.linspace(-1, 1, 41)
    scenes.write_raster("a hill.tif", 500 - 100 * np.hypot(*np.meshgrid(axis, axis)), 100, (500000, 4180000),
                        "EPSG:32633")
    Path("a hill.json").write_text("taken")
    with Viewer(desktop, "--size", SIZE) as viewer:
        desktop.drop(viewer.window, "a hill.tif")
        viewer.titled("a hill-2.json*")
        viewer.keys("space")
        save(viewer, "a hill-2.json")
        lapilli("init", "a hill.tif", "-o", "init.json")
        assert Path("a hill-2.json").read_text() == Path("init.json").read_text()
        viewer.keys("Delete")
        save(viewer, "a hill-2.json")
        viewer.keys("Delete", "Delete")
        save(viewer, "a hill-2.json")
    scene = json.loads(Path("a hill-2.json").read_text())
    summit = json.loads(Path("init.json").read_text())["emitters"][0]["position"]
    assert (scene["origin"]["lon"], scene["origin"]["lat"]) == (summit["lon"], summit["lat"])
    assert Path("a hill.json").read_text() == "taken"


def test_it_draws_no_frame_while_paused(desktop, file):
    with view(desktop) as viewer:
        viewer.click((24 + 13, TIMELINE["y"]))
        viewer.report(lambda report: report["time"] != 5)
        viewer.keys("space", "Home")
        before = viewer.rest(lambda report: report["time"] == 0)["frames"]
        time.sleep(1)
        viewer.keys("F3")
        assert viewer.rest()["frames"] - before < 15


def test_it_draws_through_gl_too_and_counts_the_work(desktop, file):
    with Viewer(desktop, file, "--size", SIZE, "--paused", "--time", 5, "--backend", "mrt") as viewer:
        report = viewer.rest(alive(200))
        assert (report["backend"], report["draw"]) == ("mrt", "sprites")
        assert min(report["draw_calls"], report["textures"], report["gl_bytes"]) > 0
        desktop.until(lambda: (desktop.screenshot() @ [-1, 1, -1] > 100).sum() > 100)


def test_on_a_dense_display_everything_is_larger(file):
    arguments = (file, "--size", "1660x900", "--paused", "--time", 5)
    with Desktop((1700, 1000), scale=2) as dense, Viewer(dense, *arguments) as viewer:
        x, y = rate_slider()
        viewer.click((1660 - 2 * (860 - x), 2 * y))
        viewer.enter("250")
        viewer.rest(alive(500))


def test_it_says_why_it_cannot_start(desktop, file):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    done = subprocess.run([PROGRAM, "view", file], env=environment, capture_output=True, text=True)
    assert (done.returncode, "no display" in done.stderr) == (1, True)
    file.write_text("{")
    assert "not JSON" in refusal("view", file, env=desktop.environment)
    Path("marked.txt").write_text("{", encoding="utf-8-sig")
    assert "not JSON" in refusal("view", "marked.txt", env=desktop.environment)
    assert "absent.json" in refusal("view", "absent.json", env=desktop.environment)
