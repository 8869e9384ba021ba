"""What a software driver would forgive: the paths that only a GPU takes, and GLSL beyond the standard."""
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import lapilli
from scenes import CAMERA, spray, write_scene

BOX = {"box": {"center": [0, 10, 5], "size": [30, 10, 10]}}
WAYS = [("cpu", "auto"), ("mrt", "sprites"), ("feedback", "sprites"), ("compute", "auto")]


@pytest.fixture(autouse=True)
def every_kind_of_look():
    keys = {"rate": 12, "lifetime": 3, "speed": [10, 35], "cone_angle": 60}
    write_scene(spray(name="round", lit=True, **keys), spray(name="light", blend="additive", **keys),
                spray(name="sorted", blend="sorted", texture={"builtin": "smoke"}, **keys),
                spray(name="trails", trail={"duration": 0.5}, stretch=0.1, **keys),
                spray(name="rocks", mesh={"builtin": "rock"}, **keys),
                camera=CAMERA, colliders=[BOX], step=0.05)


def picture(backend, draw, *options, **environment):
    raw = lapilli("render", "scene.json", "--time", 2.01, "--size", "400x300", "--backend", backend, "--draw",
                  draw, "-o", "-", *options, text=False, env={**os.environ, **environment}).stdout
    return np.frombuffer(raw, np.uint8).astype(int)


@pytest.mark.parametrize("backend, draw", WAYS)
def test_the_picture_is_the_same_where_the_driver_passes_for_a_gpu(backend, draw):
    # Mesa leaks a byte for the name.
    disguise = {"force_gl_renderer": "A GPU", "LSAN_OPTIONS": "detect_leaks=0"}
    machine = json.loads(lapilli("info", "--json", env={**os.environ, **disguise}).stdout)
    if machine["gl_devices"][0].get("renderer") != "A GPU":
        pytest.skip("Only Mesa takes another name.")
    own, disguised = picture(backend, draw), picture(backend, draw, **disguise)
    assert own.sum() > 100_000
    assert np.abs(own - disguised).sum() < 0.01 * own.sum()


def test_the_reference_compiler_takes_every_shader():
    Path("shaders").mkdir()
    for way in WAYS:
        picture(*way, "--terrain", MESA_SHADER_DUMP_PATH="shaders", MESA_SHADER_CACHE_DISABLE="true")
    shaders = sorted(Path("shaders").iterdir())
    if not shaders:
        pytest.skip("Only Mesa writes out its shaders.")
    assert {shader.name[:2] for shader in shaders} == {"VS", "FS", "CS"}
    for shader in shaders:
        stage = {"VS": "vert", "FS": "frag", "CS": "comp"}[shader.name[:2]]
        done = subprocess.run(["glslangValidator", "-S", stage, shader], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
