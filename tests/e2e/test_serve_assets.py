"""Textures, models and shader code in served scenes."""
import base64
import json
import struct
from pathlib import Path

import pytest
from osgeo import gdal
from scenes import spray, write_scene
from service import SCENE, SPRAY, Service, eventually, scene_of

PULL = "return vec3(0.0, 0.0, 1.0);"


@pytest.fixture
def service():
    with Service() as running:
        yield running


def png_of(grey, name="made.png"):
    picture = gdal.GetDriverByName("MEM").Create("", 4, 4, 1)
    picture.GetRasterBand(1).Fill(grey)
    gdal.GetDriverByName("PNG").CreateCopy(str(name), picture)
    return Path(name).read_bytes()


CORNERS = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)


def triangle(uri):
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                       "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": uri, "byteLength": 36}]})


def test_an_upload_is_found_by_its_bare_name_and_handed_to_clients(service):
    assert "/v1/assets" in service.refusal(422, "PUT", SCENE, {"emitters": [spray(texture="spark.png")]})
    service.call("PUT", "/v1/assets/spark.png", png_of(10), 201)
    path = service.put_scene(spray(texture="spark.png")).json["emitters"][0]["texture"]["file"]
    assert path == "assets/spark.png"
    assert service.call("GET", f"{SCENE}/asset?path={path}").body == png_of(10)
    service.refusal(404, "GET", f"{SCENE}/asset?path=ground.tif")


def test_a_file_in_use_stays_as_it_is(service):
    service.call("PUT", "/v1/assets/a.png", png_of(10))
    service.put_scene(spray(texture="a.png"))
    service.call("PUT", "/v1/assets/a.png", png_of(10), 200)
    assert "etna" in service.refusal(409, "PUT", "/v1/assets/a.png", png_of(20))
    assert "etna" in service.refusal(409, "DELETE", "/v1/assets/a.png")
    service.call("DELETE", SPRAY)
    service.call("DELETE", "/v1/assets/a.png")


def test_edits_keep_files_and_may_name_new_ones(service):
    service.call("PUT", "/v1/assets/a.png", png_of(10))
    service.call("PUT", "/v1/assets/b.png", png_of(20))
    service.call("PUT", "/v1/assets/text.png", b"not a picture")
    service.put_scene(spray(texture="a.png"))
    service.call("PATCH", SPRAY, {"rate": 5, "time": 1})
    service.call("PATCH", SPRAY, {"texture": "b.png", "time": 2})
    assert "text.png" in service.refusal(400, "PATCH", SPRAY, {"texture": "text.png"})
    emitter = service.call("GET", SCENE).json["emitters"][0]
    assert emitter["texture"]["file"] == "assets/a.png"
    assert emitter["revisions"] == [{"time": 1, "rate": 5}, {"time": 2, "texture": {"file": "assets/b.png"}}]


def test_files_outside_the_data_folder_cannot_be_named(service):
    png_of(10, "outside.png")
    Path("outside.bin").write_bytes(CORNERS)
    (service.data / "link.png").symlink_to(Path("outside.png").resolve())
    service.put_scene(spray())
    for path in ("../outside.png", str(Path("outside.png").resolve()), "link.png"):
        service.refusal(403, "PUT", SCENE, scene_of(spray(texture=path)))
        service.refusal(403, "PATCH", SPRAY, {"texture": path})
    service.call("PUT", "/v1/assets/far.gltf", triangle("../../outside.bin"))
    service.refusal(403, "PATCH", SPRAY, {"mesh": "far.gltf"})
    service.call("PUT", "/v1/assets/whole.gltf",
                 triangle("data:application/octet-stream;base64," + base64.b64encode(CORNERS).decode()))
    service.call("PATCH", SPRAY, {"mesh": "whole.gltf"})


def test_a_refusal_does_not_tell_where_the_data_folder_is(service):
    service.put_scene(spray())
    service.call("PUT", "/v1/assets/far.gltf", triangle("../../outside.bin"))
    for keys in ({"texture": "../outside.png"}, {"mesh": "far.gltf"}):
        for detail in (service.refusal(403, "PUT", SCENE, scene_of(spray(**keys))),
                       service.refusal(403, "PATCH", SPRAY, keys)):
            assert "../outside." in detail
            assert str(service.data.resolve().parent) not in detail


def test_a_scene_file_is_served_once_its_texture_comes(service):
    (service.data / "etna.json").write_text(json.dumps({"emitters": [spray(texture="assets/late.png")]}))
    eventually(lambda: "late.png" in service.log.read_text())
    service.call("PUT", "/v1/assets/late.png", png_of(10))
    service.call("GET", SCENE)


def test_a_name_with_a_space_is_asked_for_as_a_browser_writes_it(service):
    service.call("PUT", "/v1/assets/my%20a+b.png", png_of(10))
    service.put_scene(spray(texture="my a+b.png"))
    assert service.call("GET", SCENE + "/asset?path=assets%2Fmy+a%2Bb.png").body == png_of(10)


def test_files_in_hidden_folders_and_files_that_come_late_are_served():
    Path(".art").mkdir()
    for name in (".art/a.png", "b.png"):
        Path(name).write_bytes(png_of(10))
    with Service(write_scene(spray(texture=".art/a.png"), spray(name="b", texture="b.png"))) as service:
        service.call("GET", "/v1/scenes/scene")
        (service.data / "etna.json").write_text(json.dumps({"emitters": [spray(texture="late.png")]}))
        eventually(lambda: "late.png" in service.log.read_text())
        (service.data / "late.png").write_bytes(png_of(10))
        eventually(lambda: len(service.call("GET", "/v1/scenes").json["scenes"]) == 2)


def test_a_scene_from_elsewhere_brings_its_files():
    Path("models").mkdir()
    Path("models/rock.gltf").write_text(triangle("../rock.bin"))
    Path("rock.bin").write_bytes(CORNERS)
    with Service(write_scene(spray(mesh="models/rock.gltf"))) as service:
        Path("rock.bin").unlink()
        path = service.call("GET", "/v1/scenes/scene").json["emitters"][0]["mesh"]["file"]
        assert service.call("GET",
                            f"/v1/scenes/scene/asset?path={Path(path).parent}/../rock.bin").body == CORNERS


@pytest.mark.parametrize("key, code", [("force_glsl", PULL), ("color_glsl", "color.r = 1.0;")])
def test_shader_code_comes_over_the_network_only_when_allowed(service, key, code):
    service.put_scene(spray())
    assert "--allow-shaders" in service.refusal(403, "PUT", SCENE, scene_of(spray(**{key: code})))
    service.refusal(403, "PATCH", SPRAY, {key: code})
    with Service("--allow-shaders", data="open") as allowing:
        allowing.put_scene(spray(**{key: code}))
    # What is in the folder already is the operator's, and does not stop other edits.
    with Service(data="open") as closed:
        closed.call("PATCH", SPRAY, {"rate": 5})
        closed.refusal(403, "PATCH", SPRAY, {key: code + " "})
