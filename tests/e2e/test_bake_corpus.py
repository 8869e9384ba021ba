"""Real DEMs against heights from an independent oracle."""
import json
import math
import os
from pathlib import Path

import pytest
from dems import bake
from enu_oracle import Raster, terrain_up
from osgeo import gdal

CORPUS = Path(os.environ.get("LAPILLI_DEM_CORPUS", "")).resolve()
CASES = json.loads((CORPUS / "probes.json").read_text()) if os.environ.get("LAPILLI_DEM_CORPUS") else []
each_case = pytest.mark.parametrize(
    "case", [pytest.param(case, id=case["file"]) for case in CASES]
    or [pytest.param(None, marks=pytest.mark.skip(reason="LAPILLI_DEM_CORPUS names no folder of real DEMs"))])


def reading(case):
    """The file, and what it does not say about itself."""
    return [CORPUS / case["file"], *(["--crs", case["crs"]] if "crs" in case else []),
            *(["--height-unit", "us-ft"] if "metres_per_unit" in case else [])]


def oracle_of(case):
    path = CORPUS / case["file"]
    if path.is_dir():
        gdal.BuildVRT("mosaic.vrt", sorted(map(str, path.iterdir()))).FlushCache()
        path = "mosaic.vrt"
    return Raster(str(path), case.get("crs"), case.get("metres_per_unit"))


@each_case
@pytest.mark.parametrize("datum", ["ellipsoid", "egm96"])
def test_probes_and_cell_centres_match_the_oracle(case, datum):
    reach = max(max(abs(probe["east"]), abs(probe["north"])) for probe in case["probes"])
    cell = math.ceil(reach / 1000)
    baked = bake(*reading(case), "--origin", "{lon},{lat},{height}".format(**case["origin"]),
                 "--size", cell * (2 * (reach // cell) + 5), "--resolution", cell, "--fill", "none",
                 "--vertical-datum", datum)
    terrain = oracle_of(case)
    for probe in case["probes"]:
        east, north, expected = probe["east"], probe["north"], probe[f"up_{datum}"]
        # Off a cell's centre, interpolating a second time rounds the source's creases and widens its holes.
        ideal = baked.ground(east, north, lambda *place: terrain_up(terrain, baked.frame, *place, datum))
        if expected is None or math.isnan(ideal):
            assert math.isnan(baked.ground(east, north)), probe
        else:
            tolerance = 0.02 + 0.05 * probe["slope"] + abs(ideal - expected)
            assert baked.ground(east, north) == pytest.approx(expected, abs=tolerance), probe
    baked.assert_matches_oracle(terrain, datum)


@each_case
def test_the_defaults_give_the_dem_above_sea_level(case):
    baked = bake(*reading(case), "--fill", "none")
    baked.assert_matches_oracle(oracle_of(case))
