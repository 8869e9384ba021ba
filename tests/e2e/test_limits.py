"""Each limit that the manual states is refused by name, before the memory or the time that it would take."""
import json
import resource
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import SANITIZED, refusal
from scenes import spray, write_raster, write_scene

pytestmark = pytest.mark.skipif(SANITIZED,
                                reason="AddressSanitizer cannot start under a cap on address space.")

HERE = {"enu": [0, 0, 1]}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def refusal_of(*options):
    return refusal("render", "scene.json", "--threads", 2, "--time", 1, "-o", "out.png", *options,
                   preexec_fn=capped)


def chain(length):
    return [spray(name=f"e{i}", **({"on_impact": {"emit": f"e{i + 1}"}} if i + 1 < length else {}))
            for i in range(length)]


SCENES = {
    "emitters": (lambda: ([{"name": str(i), "position": HERE} for i in range(65_537)], {}), "65536"),
    "bursts": (lambda: ([spray(bursts=[{"time": 0, "count": 1}] * 500_001)], {}), "500000"),
    "revisions": (lambda: ([spray(revisions=[{"time": 1}] * 500_001)], {}), "500000"),
    "rate": (lambda: ([spray(rate=1.1e10)], {}), "rate"),
    "lifetime": (lambda: ([spray(lifetime=86_401)], {}), "86400"),
    "time": (lambda: ([spray(start=1.1e9)], {}), "start"),
    "particles": (lambda: ([spray(rate=1e8)], {}), "alive at once"),
    "curve": (lambda: ([spray(size={"over_life": [[1, 1]] * 17})], {}), "16"),
    "distributions": (lambda: ([spray(name=str(i), rate=0, speed={"normal": {"mean": 1 + i, "sd": 1}})
                                for i in range(4097)], {}), "4096"),
    "corners": (lambda: ([spray(shape={"line": {"offsets": [[i, 0, 0] for i in range(10_001)]}})], {}),
                "10000"),
    "rate keys": (lambda: ([spray(rate={"over_time": [[i, 1] for i in range(100_001)]})], {}), "100000"),
    "repeats": (lambda: ([spray(bursts=[{"time": 0, "count": 1, "interval": 1}] * 17)], {}), "16"),
    "children": (lambda: ([spray(on_impact={"emit": "b", "count": 1_000_001}), spray(name="b")], {}),
                 "1e+06"),
    "chain": (lambda: (chain(9), {}), "8"),
    "attractors": (lambda: ([spray()], {"attractors": [{"position": [0, 0, 9], "strength": 1}] * 1025}),
                   "1024"),
    "planes": (lambda: ([spray()], {"colliders": [{"plane": {"center": [0, 0, -9]}}] * 257}), "256"),
    "colliders": (lambda: ([spray()],
                           {"colliders": [{"sphere": {"center": [9, 9, 9], "radius": 1}}] * 65_537}),
                  "65536"),
    "hooks": (lambda: ([spray(name=str(i), force_glsl=f"return vec3({i}.0);") for i in range(65)], {}), "64"),
    "given": (lambda: ([spray(bursts=[{"time": 0, "particles": [{}] * 1_000_001}])], {}), "1000000"),
    "trails": (lambda: ([spray(rate=1e5, trail={"duration": 4, "segments": 128})], {}), "16777216"),
}


@pytest.mark.parametrize("name", SCENES)
def test_scene_limits(name):
    make, words = SCENES[name]
    emitters, keys = make()
    write_scene(*emitters, **keys)
    assert words in refusal_of().replace(",", "")


@pytest.mark.parametrize("text, words", [
    (lambda: " " * (65 << 20) + "{}", "64 MiB"),
    (lambda: '{"emitters": ' + "[" * 100_000, "32"),
    (lambda: json.dumps({"emitters": [0] * 8_000_001}), "8000000"),
], ids=["bytes", "depth", "values"])
def test_file_limits(text, words):
    Path("scene.json").write_text(text())
    assert words in refusal_of().replace(",", "")


def test_a_picture_that_is_too_large():
    write_scene(spray())
    assert "16384" in refusal_of("--size", "16385x9")


def test_a_texture_that_would_unpack_to_gigabytes():
    header = b"IHDR" + struct.pack(">IIBBBBB", 16_000, 16_000, 8, 6, 0, 0, 0)
    Path("huge.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header))
                                 + b"\0\0\0\0IDAT\0\0\0\0")
    write_scene(spray(texture="huge.png"))
    assert "4096" in refusal_of().replace(",", "")


def test_an_asset_that_never_ends():
    write_scene(spray(texture="/dev/zero"))
    assert "256 MiB" in refusal_of()


def test_a_distance_grid_with_too_many_cells():
    with open("grid.f32", "wb") as grid:
        grid.truncate(4 * 400 ** 3)
    write_scene(spray(), colliders=[
        {"sdf": {"center": [0, 0, 90], "size": [side] * 3, "cells": [400] * 3, "file": "grid.f32"}}
        for side in (8, 9)])
    assert "67" in refusal_of()


def test_a_model_with_too_many_vertices():
    corners = 3 * 65_537
    Path("big.bin").write_bytes(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0) * (corners // 3))
    Path("big.gltf").write_text(json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": corners, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 12 * corners}],
        "buffers": [{"uri": "big.bin", "byteLength": 12 * corners}]}))
    write_scene(spray(mesh="big.gltf"))
    assert "196608 vertices" in refusal_of()


def test_too_many_sites():
    write_raster("dem.tif", np.full((9, 9), 500.0), 30, (500000, 4178000), "EPSG:32633")
    Path("sites.csv").write_text("lon,lat\n" + "15,37.75\n" * 1_000_001)
    message = refusal("bake", "dem.tif", "--sites", "sites.csv", "-o", "out", preexec_fn=capped)
    assert "1000000" in message.replace(",", "")
