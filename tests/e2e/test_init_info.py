import json
import os
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import pyproj
import pytest
from harness import ROOT, lapilli, refusal
from scenes import ORIGIN, spray, write_heightfield, write_raster, write_scene

UTM = "EPSG:32633"
CENTRE = (500_000, 4_178_000)
SCHEMA = json.loads((ROOT / "data/scene.schema.json").read_text())


def write_hill(name="hill.tif", crs=UTM):
    """A cone whose top is 200 m east and 100 m south of CENTRE. Returns the top's longitude and latitude."""
    axis = np.arange(-50, 51) * 20.0
    east, north = np.meshgrid(axis, -axis)
    write_raster(name, 900 - 0.5 * np.hypot(east - 200, north + 100), 20, CENTRE, crs)
    return pyproj.Transformer.from_crs(UTM, 4326, always_xy=True).transform(CENTRE[0] + 200, CENTRE[1] - 100)


def info(*arguments):
    return json.loads(lapilli("info", *arguments, "--json").stdout)


def test_starter_stands_on_the_summit_and_moves_with_its_dem():
    Path("site/scenes").mkdir(parents=True)
    summit = write_hill("site/hill é.tif")
    lapilli("init", "site/hill é.tif", "-o", "site/scenes/a.json")
    shutil.move("site", "moved")
    vent = info("moved/scenes/a.json")["emitters"][0]
    assert (vent["lon"], vent["lat"]) == pytest.approx(summit, abs=1e-6)


@pytest.mark.parametrize("preset", sorted(file.stem for file in (ROOT / "data/presets").iterdir()))
def test_starter_follows_the_schema(preset):
    write_heightfield()
    lapilli("init", "ground.tif", "-o", "a.json", "--preset", preset, "--at", "15.001,37.751")
    scene = json.loads(Path("a.json").read_text())
    jsonschema.validate(scene, SCHEMA)
    assert scene["terrain"] == {"heightfield": "ground.tif"}
    assert scene["emitters"][0]["preset"] == preset
    assert scene["emitters"][0]["position"] == {"lon": 15.001, "lat": 37.751, "above_ground": 0}
    defaults = json.loads((ROOT / f"data/presets/{preset}.json").read_text())["defaults"]
    scene["emitters"][0].update(defaults)
    jsonschema.validate(scene, SCHEMA)


@pytest.mark.parametrize("keys, valid", [
    ({"size": {"over_life": [[0, 1], [1, 3]], "scale": [1, 2]}, "stop": None}, True),
    ({"revisions": [{"time": 1, "clear": True, "color": "#FFF"}]}, True),
    ({"revisions": [{"time": 1, "name": "b"}]}, False),
    ({"position": {"enu": [0, 0, 0], "height": 1}}, False),
    ({"position": {"lon": 15}}, False),
    ({"opacity": [0.5, 2]}, False),
    ({"size": {"scale": 2}}, False),
    ({"color": {"over_life": [[0, 1]]}}, False),
    ({"bursts": [{"time": 0, "count": 1.5}]}, False),
    ({"colour": "#fff"}, False),
])
def test_reader_agrees_with_an_independent_validator(keys, valid):
    scene = Path(write_scene(spray(**keys)))
    assert jsonschema.Draft202012Validator(SCHEMA).is_valid(json.loads(scene.read_text())) == valid
    lapilli("info", scene, status=0 if valid else 2)


def test_dem_without_a_crs_is_refused_until_one_is_named():
    write_hill(crs=None)
    assert "--crs" in refusal("init", "hill.tif", "-o", "a.json")
    assert "--crs" in refusal("info", "hill.tif")
    lapilli("init", "hill.tif", "-o", "a.json", "--crs", UTM)
    assert info("a.json")["kind"] == "scene"


def test_init_replaces_only_what_nobody_edited():
    write_heightfield()
    lapilli("init", "ground.tif", "-o", "a.json")
    lapilli("init", "ground.tif", "-o", "a.json", "--preset", "fountain")
    edited = "// mine\n" + Path("a.json").read_text()
    Path("a.json").write_text(edited)
    assert "--force" in refusal("init", "ground.tif", "-o", "a.json")
    assert "own terrain" in refusal("init", "ground.tif", "-o", "ground.tif", "--force")
    assert Path("a.json").read_text() == edited
    lapilli("init", "ground.tif", "-o", "a.json", "--force")
    assert "eruption" in Path("a.json").read_text()


@pytest.mark.parametrize("options, words", [
    ("--at 37.75,15", "swapped"),
    ("--at 15", "LON,LAT"),
    ("--preset erupt", "eruption"),
    ("--crs EPSG:4326", "already a heightfield"),
])
def test_wrong_calls_of_init(options, words):
    write_heightfield()
    assert words in refusal("init", "ground.tif", "-o", "a.json", *options.split())


def test_info_on_rasters():
    write_hill()
    dem = info("hill.tif")
    assert (dem["kind"], dem["columns"], dem["highest"]) == ("dem", 101, 900)
    write_heightfield(up=lambda east, north: east / 10)
    field = info("ground.tif")
    assert (field["kind"], field["lowest"], field["highest"]) == ("heightfield", -50, 50)
    assert tuple(field["origin"].values()) == ORIGIN
    assert "heightfield" in lapilli("info", "ground.tif").stdout


def test_printed_camera_and_time_give_the_default_picture():
    report = info(write_scene(spray()))
    assert (report["default_time"], report["about_alive_then"]) == (8, 1600)
    call = ("render", "scene.json", "-o", "-", "--size", "160x90")
    default = lapilli(*call, text=False).stdout
    write_scene(spray(), camera=report["camera"])
    assert any(default) and lapilli(*call, "--time", 8, text=False).stdout == default


@pytest.mark.parametrize("position, words", [
    ([0, 0, -5], "underground"),
    ([300, 0, 5], "hole"),
    ([600, 0, 5], "off the terrain"),
])
def test_info_checks_a_scene_against_its_terrain(position, words):
    write_heightfield(up=lambda east, north: np.where(east > 200, np.nan, 0))
    message = refusal("info", write_scene(spray(position={"enu": position})))
    assert "scene.json: emitters[0]" in message and words in message


@pytest.mark.parametrize("keys, words", [
    ({"color_glsl": "return foo;"}, "foo"),
    ({"rate": 1e5, "trail": {"duration": 4, "segments": 128}}, "16777216"),
])
def test_info_refuses_what_cannot_be_drawn(keys, words):
    assert words in refusal("info", write_scene(spray(**keys))).replace(",", "")


def test_advice_fits_a_scene():
    write_raster("bare.tif", np.full((9, 9), 500.0), 30, (500000, 4178000))
    assert 'key "crs"' in refusal("info", write_scene(terrain={"dem": "bare.tif"}))
    assert "lapilli init" in refusal("render", "bare.tif", "-o", "out.png")


def test_missing_files_are_named():
    assert "a.json" in refusal("info", "a.json")
    write_scene(spray())
    os.remove("ground.tif")
    assert "ground.tif" in refusal("info", "scene.json")


def test_info_on_this_machine():
    machine = info()
    assert "cpu" in machine["backends"] and machine["auto"]["backend"] in machine["backends"]


def test_bundled_example_loads():
    assert info(ROOT / "data/eruption.json")["about_alive_then"] > 100_000


def test_keywords_beside_a_reference_only_tighten_its_types():
    """The reader lays them over the reference, and other validators apply both."""
    def types_of(node):
        own = node.get("type", ["null", "boolean", "number", "string", "array", "object"])
        return {"number" if name == "integer" else name for name in ([own] if isinstance(own, str) else own)}

    def check(node):
        if isinstance(node, dict) and "$ref" in node and "type" in node:
            assert types_of(node) <= types_of(SCHEMA["$defs"][node["$ref"].rpartition("/")[2]]), node
        for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            check(inner)

    check(SCHEMA)
