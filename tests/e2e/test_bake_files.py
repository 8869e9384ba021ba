"""What a bake writes, and what it refuses."""
import json
import resource
import signal
from pathlib import Path

import numpy as np
import pyproj
import pytest
from dems import DEGREE_PLACE, bake, hills, write_dem
from enu_oracle import ECEF
from harness import lapilli, refusal
from osgeo import gdal
from scenes import write_raster


@pytest.fixture
def dem():
    values = hills()
    values[:10] = np.nan
    return write_dem("dem.tif", values)


def test_a_gis_shows_the_heightfield_in_place(dem):
    baked = bake(dem)
    dataset = gdal.Open("out.tif")
    assert dataset.GetRasterBand(1).DataType == gdal.GDT_Float32
    assert baked.metadata["LAPILLI_FORMAT"] == "1" and baked.metadata["LAPILLI_SOURCE"] == "dem.tif"
    to_degrees = pyproj.Transformer.from_crs(dataset.GetProjection(), 4326, always_xy=True)
    expected = baked.frame.to_geodetic(700, -600, -baked.frame.height)[:2]
    assert to_degrees.transform(700, -600) == pytest.approx(expected, abs=1e-8)
    assert sorted(path.name for path in Path().iterdir()) == ["dem.tif", "out.tif"]


@pytest.mark.parametrize("name, arguments", [("out.f32", []), ("out.r16", []), ("out.png", []),
                                             ("out.raw", ["--format", "r16"])])
def test_other_formats_decode_by_their_sidecar(dem, name, arguments):
    expected = bake(dem)
    lapilli("bake", dem, "-o", name, *arguments)
    sidecar = json.loads(Path(name + ".json").read_text())
    if sidecar["format"] == "png16":
        values = gdal.Open(name).ReadAsArray()
    else:
        values = np.fromfile(name, {"f32": "<f4", "r16": "<u2"}[sidecar["format"]])
    values = values.reshape(sidecar["rows"], sidecar["columns"]).astype(float)
    up = np.where(values == float(sidecar["nodata"]), np.nan, sidecar["offset"] + sidecar["scale"] * values)
    assert up == pytest.approx(expected.up, abs=0.0011, nan_ok=True)
    world = np.reshape(sidecar["local_to_world"], (4, 4)).T @ [100, 200, 300, 1]
    assert world[:3] == pytest.approx(ECEF.transform(*expected.frame.to_geodetic(100, 200, 300)), abs=1e-4)


def test_the_preview_is_lit_from_the_north_west_and_clear_where_there_is_no_ground():
    y, x = np.mgrid[-40:40, -40:40]
    bake(write_dem("cone.tif", np.where(np.hypot(x, y) < 35, -10 * np.hypot(x, y), np.nan)), "--preview")
    grey, alpha = gdal.Open("out.preview.png").ReadAsArray()
    assert grey[25, 25] > 220 and grey[55, 55] < 120
    assert (alpha[2, 2], alpha[40, 40]) == (0, 255)


@pytest.mark.parametrize("name, driver", [("a.tif", "GTiff"), ("a.asc", "AAIGrid"), ("a.nc", "netCDF"),
                                          ("a.envi", "ENVI"), ("a.bil", "EHdr"), ("a.img", "HFA")])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_truncated_file_is_refused(name, driver, kept):
    path = Path(write_dem(name, hills(200), driver=driver))
    path.write_bytes(path.read_bytes()[:int(path.stat().st_size * kept)])
    message = refusal("bake", name, "-o", "out.tif")
    assert name in message and ("truncated" if kept else "empty") in message


@pytest.mark.parametrize("stored, words", [
    ({"crs": None}, ["coordinate system", "projected", "--crs"]),
    ({"crs": None, "place": DEGREE_PLACE}, ["--crs EPSG:4326"]),
    ({"crs": "EPSG:4326"}, ["no place on Earth", "--crs"]),
    ({"crs": "EPSG:2927"}, ["foot", "--height-unit"]),
    ({"crs": "IAU_2015:49900", "place": DEGREE_PLACE}, ["WGS 84"]),
    ({"crs": "EPSG:32633+5773", "unit": "ft"}, ["foot", "metre", "--height-unit"]),
    ({"unit": "degC"}, ["degC", "--height-unit"]),
    ({"scale": 100}, ["--height-unit"]),
    ({"nodata": 1000}, ["nodata"]),
])
def test_an_ambiguous_or_useless_dem_is_refused(stored, words):
    message = refusal("bake", write_dem("dem.tif", np.full((20, 20), 1000), **stored), "-o", "out.tif")
    assert all(word in message for word in ["dem.tif", *words]), message


def test_what_is_not_a_dem_is_refused(dem):
    gdal.Translate("rgb.tif", dem, bandList=[1, 1, 1], outputType=gdal.GDT_Byte)
    gdal.Translate("two.nc", dem, bandList=[1, 1])
    Path("empty").mkdir()
    bake(dem)
    for name, words in [("rgb.tif", "RGB"), ("two.nc", 'NETCDF:"two.nc":Band2'), ("out.tif", "heightfield"),
                        ("empty", "no DEM"), ("missing.tif", "no such file")]:
        assert words in refusal("bake", name, "-o", "other.tif")
    lapilli("bake", 'NETCDF:"two.nc":Band2', "-o", "other.tif")


@pytest.mark.parametrize("arguments, words", [
    (["--origin", "16,37.76"], "outside the DEM"),
    (["--origin", "37.76,15"], "swapped"),
    (["--origin", "15,95"], "no place on Earth"),
    (["--origin", "15"], "--origin"),
    (["--size", "-5"], "--size"),
    (["--size", "nan"], "--size"),
    (["--size", "2e6"], "limit"),
    (["--resolution", "0.01"], "16384"),
    (["--resolution", "1e-300"], "16384"),
    (["--size", "10", "--resolution", "20"], "limit"),
    (["--crs", "nonsense"], "--crs"),
    (["--vertical-datum", "EPSG:4326"], "--vertical-datum"),
    (["--shard", "0/2"], "--each"),
])
def test_a_bad_request_is_refused(dem, arguments, words):
    assert words in refusal("bake", dem, "-o", "out.tif", *arguments)


def test_a_bad_output_is_refused(dem):
    Path("link.tif").symlink_to(dem)
    for output, words in [(dem, "replace"), ("link.tif", "replace"), ("out.jpg", "--format"),
                          ("nowhere/out.tif", "folder"), ("-", "standard output")]:
        assert words in refusal("bake", dem, "-o", output)


@pytest.mark.parametrize("name", ["out.tif", "out.f32", "out.png"])
def test_a_write_that_runs_out_of_room_keeps_the_old_file(dem, name):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    Path(name).write_text("old")
    assert "free space" in lapilli("bake", dem, "-o", name, status=1, preexec_fn=limit_file_size).stderr
    assert Path(name).read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["dem.tif", name]


def test_netcdf_4_tiles_are_read_on_any_thread_without_a_complaint():
    Path("tiles").mkdir()
    for i in range(8):
        write_raster("tile.tif", np.full((40, 40), 500.0), 30, (500000 + 1200 * i, 4178000), "EPSG:32633")
        gdal.Translate(f"tiles/{i}.nc", "tile.tif", creationOptions=["FORMAT=NC4"])
    assert "HDF5" not in lapilli("bake", "tiles", "-o", "baked.tif").stderr
