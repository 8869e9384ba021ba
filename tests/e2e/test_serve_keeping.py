"""Requests that must not undo what the service has already acknowledged."""
from pathlib import Path

import numpy as np
import pytest
from harness import lapilli
from osgeo import gdal
from scenes import read_csv, spray, write_raster
from service import SCENE, SPRAY, Service, scene_of

DEM = "/v1/dems/hill.tif"


@pytest.fixture
def service():
    with Service() as running:
        yield running


def dem(height=500, lon=15):
    write_raster("hill.tif", np.full((60, 60), float(height)), 0.0003, centre=(lon, 37.75), crs="EPSG:4326")
    return Path("hill.tif").read_bytes()


def test_a_null_preset_in_a_patch_changes_nothing(service):
    stored = service.put_scene(spray()).body
    service.call("PATCH", SPRAY, {"preset": None})
    assert service.call("GET", SCENE).body == stored


def test_a_start_that_is_to_come_outlasts_an_earlier_stop(service):
    def alive(time):
        lapilli("simulate", "data/etna.json", "--until", time, "--particles", "particles.csv")
        return len(read_csv("particles.csv"))

    service.put_scene(spray(rate=10, lifetime=1))
    for action, time in ("stop", 10), ("start", 100), ("start", 20), ("stop", 30):
        service.call("POST", f"{SPRAY}/{action}", {"time": time})
    assert [alive(time + 0.05) for time in (15, 25, 50, 110)] == [0, 10, 0, 10]


def test_a_conditional_write_spares_a_file_that_does_not_parse(service):
    etag = service.put_scene(spray()).headers["ETag"]
    for name in "etna", "other":
        Path(f"data/{name}.json").write_text('{"half typed')
    service.refusal(412, "PUT", SCENE, scene_of(), If_Match=etag)
    service.refusal(412, "DELETE", SCENE, If_Match=etag)
    service.refusal(412, "PUT", "/v1/scenes/other", scene_of(), If_None_Match="*")
    assert {path.read_text() for path in Path("data").glob("*.json")} == {'{"half typed'}
    service.call("PUT", SCENE, scene_of())


def test_an_upload_that_would_break_a_scene_keeps_the_old_file(service):
    good = dem()
    service.call("PUT", DEM, good)
    vent = spray(position={"lon": 15, "lat": 37.75, "height": 510})
    service.put_scene(vent, terrain={"dem": "hill.tif", "vertical_datum": "ellipsoid"})
    for bad, cause in (good[:-4000], "truncated"), (dem(lon=16), "outside"), (dem(600), "underground"):
        detail = service.refusal(409, "PUT", DEM, bad)
        assert cause in detail and '"etna"' in detail and "drafts" not in detail
        assert Path("data/dems/hill.tif").read_bytes() == good

    # A scene that is broken already holds nothing up.
    Path("data/dems/hill.tif").write_bytes(dem(700))
    service.call("PUT", DEM, dem(600), 200)


def test_a_new_upload_is_tried_with_its_sidecar(service):
    for height in 500, 480:
        dem(height)
        gdal.Translate("hill.asc", "hill.tif")
        for name in "hill.prj", "hill.asc":
            service.call("PUT", "/v1/dems/" + name, Path(name).read_bytes())
        service.put_scene(terrain={"dem": "hill.asc"})


def test_a_folder_is_not_replaced(service):
    for folder in "data/etna.json", "data/dems/hill.tif":
        Path(folder).mkdir(parents=True)
    assert "folder" in service.refusal(409, "PUT", SCENE, {})
    assert "folder" in service.refusal(409, "PUT", DEM, dem())
