"""Places, units and datums: a DEM comes out at its right height however it is stored."""
import gzip
import os
import shutil
import struct
import zipfile
from pathlib import Path

import numpy as np
import pyproj
import pytest
from dems import ARC_SECOND, DEGREE_PLACE, UTM, UTM_PLACE, bake, hills, write_dem
from enu_oracle import Raster, undulation
from harness import lapilli, refusal
from osgeo import gdal

FLORIDA = (-80.61, 0.001, 0, 28.51, 0, -0.001)
FLORIDA_GEOID = -29.96


def flat(crs="EPSG:4326", height=0, **options):
    return write_dem("flat.tif", np.full((20, 20), height), FLORIDA, crs, **options)


def proj_data_with(grids):
    """An environment in which PROJ has its database and only these grids."""
    Path("proj").mkdir()
    for name in ["proj.db", *grids]:
        Path("proj", name).symlink_to(Path(pyproj.datadir.get_data_dir(), name))
    return {**os.environ, "PROJ_DATA": str(Path("proj").resolve()), "PROJ_NETWORK": "OFF",
            "XDG_DATA_HOME": str(Path("proj").resolve())}


@pytest.mark.parametrize("crs, place", [
    (UTM, UTM_PLACE),
    (UTM, (499_000, 17.32, 10, 4_180_000, 10, -17.32)),
    (UTM, (499_000, 20, 0, 4_180_000, 0, 20)),
    ("EPSG:4326", DEGREE_PLACE),
    ("EPSG:4326", (179.99, ARC_SECOND, 0, -17, 0, -ARC_SECOND)),
    ("EPSG:4326", (350, 4 * ARC_SECOND, 0, 78, 0, -ARC_SECOND)),
    ("EPSG:3857", (1_000_000, 40, 0, 8_400_000, 0, -40)),
    ("EPSG:3031", (-800, 20, 0, 800, 0, -20)),
    ("EPSG:31467", (3_500_000, 20, 0, 5_400_000, 0, -20)),
    ("EPSG:27700", (216_000, 20, 0, 772_000, 0, -20)),
    ("EPSG:4326", (80, 0.025, 0, 30, 0, -0.025)),
], ids=["utm", "rotated", "south-up", "degrees", "antimeridian", "0-to-360", "mercator", "pole",
        "northing-first", "datum-shift", "200-km"])
def test_cells_match_the_oracle(crs, place):
    write_dem("dem.tif", hills(base=6000), place, crs)
    bake("dem.tif", "--fill", "none").assert_matches_oracle(Raster("dem.tif"))


def test_steep_ground_far_from_the_origin_meets_the_leaning_vertical():
    write_dem("dem.tif", 10 * hills(1000, base=400), (450_000, 100, 0, 4_230_000, 0, -100))
    bake("dem.tif", "--fill", "none").assert_matches_oracle(Raster("dem.tif"), count=400)


def test_a_global_grid_has_no_gap_at_the_antimeridian_or_the_pole():
    values = hills(180, 360)
    write_dem("globe.tif", values, (-180, 1, 0, 90, 0, -1), "EPSG:4326")
    write_dem("turned.tif", np.roll(values, 180, axis=1), (0, 1, 0, 90, 0, -1), "EPSG:4326")
    area = ["--size", 400_000, "--resolution", 4000]
    bake("globe.tif", "--origin", "180,10", *area).assert_matches_oracle(Raster("turned.tif"))
    pole = bake("globe.tif", "--origin", "0,90", *area)
    assert not np.isnan(pole.up).any()


def test_the_defaults_take_the_centre_the_extent_and_the_resolution():
    baked = bake(write_dem("dem.tif", hills()))
    centre = pyproj.Transformer.from_crs(UTM, 4326, always_xy=True).transform(499_800, 4_179_200)
    assert (baked.frame.lon, baked.frame.lat) == pytest.approx(centre, abs=1e-9)
    assert baked.place == (-800, 20, 0, 800, 0, -20)
    assert baked.ground(0, 0) == pytest.approx(0, abs=1e-3)
    assert bake("dem.tif", "--origin", "14.992,37.765").place[0] < -1300


def test_the_defaults_are_capped_with_a_note():
    wide = bake(write_dem("dem.tif", hills(), (10, 0.1, 0, 40, 0, -0.1), "EPSG:4326"))
    assert 190_000 < len(wide.up) * wide.cell <= 200_000 and "200 km" in wide.run.stderr
    long = bake(write_dem("dem.tif", hills(10, 5000)))
    assert len(long.up) == 4096 and "4096" in long.run.stderr


@pytest.mark.parametrize("crs, arguments, height, declared, applied", [
    ("EPSG:4326", [], FLORIDA_GEOID, "none", "EGM96 (assumed)"),
    ("EPSG:4326+5773", [], FLORIDA_GEOID, "EGM96 height", "EGM96"),
    ("EPSG:4326+5773", ["--vertical-datum", "egm96"], FLORIDA_GEOID, "EGM96 height", "EGM96"),
    ("EPSG:4326+5773", ["--vertical-datum", "ellipsoid"], 0, "EGM96 height", "ellipsoid"),
    ("EPSG:4326", ["--vertical-datum", "EPSG:5773"], FLORIDA_GEOID, "none", "EGM96"),
    ("EPSG:4979", [], 0, "ellipsoid", "ellipsoid"),
    (None, ["--crs", "EPSG:4979"], 0, "none", "ellipsoid"),
])
def test_the_datum_is_applied_once_and_recorded(crs, arguments, height, declared, applied):
    baked = bake(flat(crs), *arguments)
    assert baked.frame.height == pytest.approx(height, abs=0.01)
    assert float(baked.metadata["LAPILLI_GEOID"]) == pytest.approx(FLORIDA_GEOID, abs=0.01)
    assert baked.metadata["LAPILLI_DATUM_DECLARED"] == declared and declared in baked.run.stdout
    assert baked.metadata["LAPILLI_DATUM_APPLIED"] == applied
    assert ("assumed" in baked.run.stdout) == ("assumed" in applied)


@pytest.mark.parametrize("crs, grid", [("EPSG:4326+3855", "egm08"), ("EPSG:6318+5703", "us_noaa_g")])
def test_egm96_stands_in_for_a_missing_grid(crs, grid):
    baked = bake(flat(crs), env=proj_data_with(["egm96_15.gtx"]))
    assert baked.frame.height == pytest.approx(FLORIDA_GEOID, abs=0.01)
    assert grid in baked.run.stderr and "2 m" in baked.run.stderr


def test_a_declared_grid_is_used_when_it_is_installed():
    environment = proj_data_with(["egm96_15.gtx"])
    Path("proj/egm08_25.gtx").write_bytes(struct.pack(">4d2i9f", 20, -90, 10, 10, 3, 3, *[12.5] * 9))
    baked = bake(flat("EPSG:4326+3855"), env=environment)
    assert baked.frame.height == pytest.approx(12.5, abs=0.01)
    assert baked.run.stderr == ""


def test_with_no_geoid_only_ellipsoidal_heights_bake():
    environment = proj_data_with([])
    assert "proj-data" in refusal("bake", flat(), "-o", "out.tif", env=environment)
    assert "LAPILLI_GEOID" not in bake("flat.tif", "--vertical-datum", "ellipsoid", env=environment).metadata


@pytest.mark.parametrize("stored, arguments, metres", [
    ({"unit": "US survey foot"}, [], 304.8006),
    ({"unit": "ft"}, [], 304.8),
    ({"unit": "meters above sea level"}, [], 1000),
    ({"crs": "EPSG:4326+6360"}, [], 304.8006),
    ({"crs": "EPSG:4326+5715"}, [], -1000),
    ({"unit": "km", "scale": 0.002, "offset": -0.5}, [], 1500),
    ({}, ["--height-unit", "cm"], 10),
    ({"unit": "ft"}, ["--height-unit", "m"], 1000),
])
def test_units_are_honoured(stored, arguments, metres):
    baked = bake(flat(height=1000, **stored), *arguments, "--vertical-datum", "ellipsoid")
    assert baked.frame.height == pytest.approx(metres, abs=2e-3)


@pytest.mark.parametrize("meaning", ["Area", "Point"])
def test_a_one_cell_peak_stays_on_its_centre(meaning):
    values = np.zeros((21, 21))
    values[10, 10] = 100
    write_dem("peak.tif", values, DEGREE_PLACE, "EPSG:4326", metadata={"AREA_OR_POINT": meaning})
    lon, lat = gdal.ApplyGeoTransform(DEGREE_PLACE, 10.5, 10.5)
    baked = bake("peak.tif", "--origin", f"{lon},{lat},0", "--size", 101, "--resolution", 1)
    assert baked.up[50, 50] == baked.up.max() == pytest.approx(100 + undulation(lon, lat), abs=0.05)


@pytest.mark.parametrize("resolution", [7, 30, 55, 200])
def test_a_plane_in_degrees_keeps_its_slope_without_stripes(resolution):
    north = -np.arange(200)[:, None] * ARC_SECOND * 110_992 + np.zeros(200)
    write_dem("plane.tif", north * np.tan(np.radians(10)), DEGREE_PLACE, "EPSG:4326")
    baked = bake("plane.tif", "--size", 3000, "--resolution", resolution)
    assert np.degrees(np.arctan(np.hypot(*np.gradient(baked.up, baked.cell)))) == pytest.approx(10, abs=0.03)


@pytest.mark.parametrize("options, driver", [([], "GTiff"), (["BLOCKSIZE=128", "RESAMPLING=AVERAGE"], "COG")])
def test_coarse_cells_are_means(options, driver):
    noise = np.random.default_rng(2).normal(0, 10, (1024, 1024))
    write_dem("dem.tif", noise, (499_488, 1, 0, 4_180_000, 0, -1), driver=driver, options=options)
    baked = bake("dem.tif", "--resolution", 32, "--size", 1024, "--vertical-datum", "ellipsoid")
    means = noise.reshape(32, 32, 32, 32).mean(axis=(1, 3))
    assert np.abs(baked.up + baked.frame.height - means).max() < 0.08
    assert "averaged" in baked.run.stdout


def test_formats_and_archives_give_the_same_heights():
    values = hills(1201).round()
    place = (15 - 1.5 * ARC_SECOND, 3 * ARC_SECOND, 0, 38 + 1.5 * ARC_SECOND, 0, -3 * ARC_SECOND)
    for name, driver in [("a.tif", "GTiff"), ("N37E015.hgt", "SRTMHGT"), ("a.dt1", "DTED"),
                         ("a.nc", "netCDF"), ("a.asc", "AAIGrid")]:
        write_dem(name, values, place, "EPSG:4326", gdal.GDT_Int16, driver)
    for archive, members in [("N37E015.hgt.zip", ["N37E015.hgt"]), ("a.zip", ["a.asc", "a.prj"])]:
        with zipfile.ZipFile(archive, "w") as packed:
            for member in members:
                packed.write(member)
    Path("N37E015.hgt.gz").write_bytes(gzip.compress(Path("N37E015.hgt").read_bytes(), 1))
    shutil.copy("a.tif", "é 火山.tif")
    area = ["--origin", "15.4,37.6,0", "--size", 5000]
    expected = bake("a.tif", *area).up
    for name in ["N37E015.hgt", "N37E015.hgt.zip", "N37E015.hgt.gz", "a.dt1", "a.nc", "a.asc", "a.zip",
                 "é 火山.tif"]:
        assert bake(name, *area).up == pytest.approx(expected, abs=0.01), name
    assert "applied: EGM96" in lapilli("bake", "N37E015.hgt", *area, "-o", "out.tif").stdout


def test_an_unknown_datum_is_taken_as_sea_level():
    crs = ('COMPD_CS["site",' + pyproj.CRS(4326).to_wkt("WKT1_GDAL") +
           ',VERT_CS["Harbour datum",VERT_DATUM["Harbour",2005],UNIT["metre",1],AXIS["Up",UP]]]')
    gdal.Translate("flat.vrt", flat(), outputSRS=crs).FlushCache()
    baked = bake("flat.vrt")
    assert baked.frame.height == pytest.approx(FLORIDA_GEOID, abs=0.01)
    assert "Harbour datum" in baked.run.stderr and "assumed: EGM96" in baked.run.stdout


@pytest.mark.parametrize("layout", [[], ["TILED=YES", "COMPRESS=PACKBITS"]])
def test_a_source_larger_than_one_window_has_no_seams(layout):
    side = 4400
    values = (np.arange(side, dtype=np.int16)[:, None] + np.arange(side, dtype=np.int16))
    write_dem("dem.tif", values, (497_800, 1, 0, 4_180_000, 0, -1), kind=gdal.GDT_Int16, scale=0.1,
              options=layout)
    baked = bake("dem.tif", "--size", 4392, "--resolution", 4, "--fill", "none")
    assert max(np.abs(np.diff(baked.up, 2, axis=axis)).max() for axis in (0, 1)) < 0.002
    baked.assert_matches_oracle(Raster("dem.tif"), count=30)


def test_the_default_cells_of_a_very_coarse_dem_follow_the_curve_of_the_earth():
    write_dem("globe.tif", np.zeros((180, 360)), (-180, 1, 0, 90, 0, -1), "EPSG:4979")
    assert bake("globe.tif").frame.height == pytest.approx(0, abs=5)
