"""The manual's own examples, read from its pages and run."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ROOT, lapilli
from manual import PAGES, examples
from osgeo import gdal
from scenes import write_raster
from service import Service

SCENE_KEYS = json.loads((ROOT / "data/scene.schema.json").read_text())["properties"]


def blocks(languages):
    """Each fenced block in one of the languages, with its page and number as its id."""
    return [pytest.param(text, id=f"{page.stem}-{number}") for page in PAGES for number, text in
            enumerate(examples(page, languages))]


def runs_to_an_end(block):
    return re.match(r"(for .* do )?lapilli (?!serve|view|overlay|reference)", block.values[0])


@pytest.fixture
def etna():
    """A hill where the examples' coordinates are, under each name that they give it."""
    axis = np.linspace(-1, 1, 120)
    east, north = np.meshgrid(axis, axis)
    Path("tiles").mkdir()
    write_raster("tiles/a.tif", 3000 - 900 * np.hypot(east, north), 0.001, (14.9934, 37.751), "EPSG:4326")
    for name in ("etna.tif", "lidar.tif"):
        shutil.copy("tiles/a.tif", name)


def shell(script, **variables):
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True,
                          env={**os.environ, "PATH": path, **variables})
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("script", filter(runs_to_an_end, blocks("sh")))
def test_commands(script, etna):
    Path("data").symlink_to(ROOT / "data")
    Path("sites.csv").write_text("name,lon,lat\nsummit,14.9934,37.751\n")
    scene = {"terrain": {"dem": "etna.tif"}, "emitters": [
        {"name": "vent", "position": {"lon": 14.9934, "lat": 37.751}, "speed": 40, "cone_angle": 30,
         "rate": 5}]}
    for name in ("etna.json", "scene.json", "ontake.json"):
        if f"-o {name}" not in script:
            Path(name).write_text(json.dumps(scene))
    before = set(Path().iterdir())
    # Clips and runs are cut short, and what waits for a user is left out.
    script = re.sub(r"--duration \d+", "--duration 0.07", re.sub(r"--until \d+", "--until 15", script))
    shell(re.sub(r"^lapilli (serve|view|overlay).*", "", script, flags=re.M))
    assert set(Path().iterdir()) > before


def test_the_services_first_requests():
    script = next(block.values[0] for block in blocks("sh") if "curl -T" in block.values[0])
    Path("data").symlink_to(ROOT / "data")
    with Service(data="served") as service:
        shell(script.replace("http://127.0.0.1:7450", service.url).replace("curl ", "curl --fail-with-body "))
        assert service.call("GET", "/v1/scenes/etna").json["emitters"][0]["bursts"][0]["count"] == 50000


def test_the_ring_is_solid_on_its_circle_and_open_in_the_middle():
    exec(*examples("docs/forces.md", "python"), {"np": np})
    distances = np.fromfile("ring.f32", "<f4").reshape(64, 64, 64)
    assert distances[32, 32, 51] < -0.8 and distances[32, 32, 32] > 1.8


def scenes_in(block):
    """Whole scenes from a block of scenes, emitters or keys. Lines with no comma between are alternatives."""
    text = re.sub(r" +//.*", "", block).strip()
    for part in re.split(r'(?<=[}\]])\n(?=")', text):
        objects = json.loads(f"[{part}]" if part.startswith("{") else f"[{{{part}}}]")
        if objects[0].keys() <= SCENE_KEYS.keys():
            yield {"terrain": {"dem": "etna.tif"}, **objects[0]}
        else:
            defaults = {"name": "vent", "position": {"lon": 14.9934, "lat": 37.751}}
            yield {"terrain": {"dem": "etna.tif"}, "emitters": [{**defaults, **keys} for keys in objects]}


@pytest.mark.parametrize("block", blocks("json|jsonc"))
def test_scene_examples(block, etna):
    for name in re.findall(r'"([\w-]+\.png)"', block):
        gdal.GetDriverByName("PNG").CreateCopy(name, gdal.GetDriverByName("MEM").Create("", 64, 64, 4))
    np.full(64 * 64 * 128, 1, "<f4").tofile("statue.f32")
    for scene in scenes_in(block):
        Path("scene.json").write_text(json.dumps({"camera": {"enu": [0, -900, 300], "look_at": [0, 0, 0]},
                                                  **scene}))
        lapilli("render", "scene.json", "--time", 0.1, "--size", "16x16", "-o", "out.png")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                              for heading in headings], target
