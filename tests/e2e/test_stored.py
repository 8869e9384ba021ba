"""Files that a released version wrote, which every later one must open whole.

Each folder of stored/ is named for its release and is never edited. Its CSV and PNG files are what that
release made of its scenes.
"""
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import lapilli, refusal
from scenes import columns, read_csv, read_png, write_heightfield, write_scene
from service import SCENE, SPRAY, Service


@pytest.fixture(params=sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda folder: folder.name)
def stored(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def assert_same_rows(made, kept):
    made, kept = read_csv(made), read_csv(kept)
    words = [name for name in ("emitter", "id", "state") if name in kept[0]]
    numbers = [name for name in kept[0] if name not in words]
    assert [[row[name] for name in words] for row in made] == [[row[name] for name in words] for row in kept]
    np.testing.assert_allclose(columns(made, *numbers), columns(kept, *numbers), rtol=1e-5, atol=1e-3)


def test_a_scene_on_its_heightfield_gives_the_same_particles_and_picture(stored):
    lapilli("simulate", "scene.json", "--until", 9, "--backend", "cpu", "--particles", "p.csv", "--impacts",
            "i.csv")
    assert_same_rows("p.csv", "particles.csv")
    assert_same_rows("i.csv", "impacts.csv")
    lapilli("render", "scene.json", "--time", 9, "--size", "96x54", "--backend", "cpu", "-o", "now.png")
    assert np.abs(read_png("now.png")[..., 3] - read_png("picture.png")[..., 3]).max() <= 1


def test_a_data_folder_is_served_whole_and_can_be_edited(stored):
    kept = json.loads(Path("service/etna.json").read_text())
    with Service(data="service") as service:
        assert service.call("GET", SCENE).json == kept
        assert service.call("GET", SCENE + "/heightfield").body.startswith(b"II")
        service.call("PUT", SPRAY, {"time": 20, "position": {"lon": 14.3973, "lat": 39.2528}, "rate": 5})
    lapilli("simulate", "service/etna.json", "--until", 9, "--backend", "cpu", "--particles", "p.csv")
    assert_same_rows("p.csv", "service-particles.csv")


def test_newer_formats_are_refused_by_name():
    assert "version 2" in refusal("info", write_scene(version=2, a_later_key=1))
    write_heightfield(metadata={"LAPILLI_FORMAT": "2"})
    assert "LAPILLI_FORMAT=2" in refusal("render", write_scene(), "-o", "out.png")


def test_the_service_leaves_a_newer_scene_as_it_is():
    Path("data").mkdir()
    newer = '{"version": 2, "emitters": []}'
    Path("data/etna.json").write_text(newer)
    with Service() as service:
        assert "version" in service.refusal(409, "GET", SCENE)
        service.refusal(409, "PUT", SPRAY, {"position": {"enu": [0, 0, 0]}})
    assert Path("data/etna.json").read_text() == newer
