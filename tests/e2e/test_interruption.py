"""Ctrl-C in the middle of a job that writes files."""
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, lapilli
from scenes import spray, write_raster, write_scene
from service import eventually


def interrupt(*arguments, once):
    with subprocess.Popen([PROGRAM, *map(str, arguments)],
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        eventually(lambda: once(process.pid), 120)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) in (-signal.SIGINT, 128 + signal.SIGINT)


def is_writing(pid):
    """Whether a draft in out/ has grown, even one with no name."""
    try:
        return any(os.readlink(link).startswith(str(Path("out").resolve())) and link.stat().st_size > 10_000
                   for link in Path(f"/proc/{pid}/fd").iterdir())
    except FileNotFoundError:
        return False


@pytest.mark.parametrize("table", ["impacts.csv", "impacts.gpkg"])
def test_simulate_leaves_older_files_as_they_were(table):
    Path("out").mkdir()
    for name in (table, "map.tif"):
        Path("out", name).write_text("older")
    interrupt("simulate", write_scene(spray(rate=1e5)), "--until", 1e4, "--impacts", f"out/{table}",
              "--rests", "out/rests.geojson", "--deposit", "out/map.tif", once=is_writing)
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {table: "older",
                                                                               "map.tif": "older"}


def test_a_batch_leaves_only_whole_heightfields():
    write_raster("dem.tif", np.full((200, 200), 500.0), 30, (500000, 4178000), "EPSG:32633")
    Path("sites.csv").write_text("lon,lat\n" + "15,37.75\n" * 5000)
    interrupt("bake", "dem.tif", "--sites", "sites.csv", "-o", "out", "--size", 2000, "--resolution", 4,
              once=lambda _: any(Path().glob("out/*.tif")))
    left = sorted(Path("out").iterdir(), key=os.path.getsize)
    assert {path.suffix for path in left} == {".tif"}
    assert left[0].stat().st_size == left[-1].stat().st_size > 500 * 500 * 4
    lapilli("info", left[0])
