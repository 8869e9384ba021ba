"""Nodata, voids and mosaics."""
import json
from pathlib import Path

import numpy as np
import pytest
from dems import ARC_SECOND, DEGREE_PLACE, UTM_PLACE, Baked, bake, hills, moved, write_dem
from enu_oracle import undulation
from harness import lapilli, refusal
from osgeo import gdal

ORIGIN = ["--origin", "14.99773,37.76,0"]


def ramp(rows=80):
    y, x = np.mgrid[:rows, :rows]
    return -500.0 + 2 * x - y


@pytest.mark.parametrize("marker, kind", [(-32768, gdal.GDT_Int16), (np.nan, gdal.GDT_Float32),
                                          (3.4e38, gdal.GDT_Float32), (-1.7e308, gdal.GDT_Float64),
                                          (-9999, gdal.GDT_Int32)])
@pytest.mark.parametrize("declared", [True, False])
def test_voids_are_filled_and_a_border_is_no_ground(marker, kind, declared):
    whole = bake(write_dem("whole.tif", ramp()), *ORIGIN, "--size", 1600)
    values = np.full((80, 80), float(marker))
    values[10:70, 10:70] = ramp()[10:70, 10:70]
    values[20:35, 25:45] = values[50, 50] = marker
    write_dem("dem.tif", values, kind=kind, nodata=marker if declared else None)
    baked = bake("dem.tif", *ORIGIN, "--size", 1600)
    assert baked.up[12:68, 12:68] == pytest.approx(whole.up[12:68, 12:68], abs=0.01)
    assert np.nanmax(np.abs(baked.up - whole.up)) < 0.01
    assert np.isnan(baked.up[:9]).all() and np.isnan(baked.up[:, 71:]).all()
    assert ("taken as nodata" in baked.run.stderr) == (not declared and not np.isnan(marker))


@pytest.mark.parametrize("marker, stored", [
    (-9999, {"unit": "ft"}), (-32768, {"unit": "ft"}), (32767, {"unit": "US survey foot"}),
    (-32768, {"unit": "cm"}), (-32768, {"scale": 0.1}),
])
def test_undeclared_markers_make_no_pit_in_any_unit(marker, stored):
    values = np.full((40, 40), 1000)
    values[10:20, 10:20] = marker
    baked = bake(write_dem("dem.tif", values, kind=gdal.GDT_Int16, **stored))
    assert np.nanmax(np.abs(baked.up)) < 0.2 and "taken as nodata" in baked.run.stderr


@pytest.mark.parametrize("value, stored, metres", [
    (-9999, {"unit": "cm"}, -99.99), (32767, {"unit": "cm"}, 327.67), (-31000, {"unit": "ft"}, -9448.8),
    (-32768, {"scale": 0.01, "offset": 500}, 172.32),
])
def test_real_heights_that_look_like_markers_are_kept(value, stored, metres):
    write_dem("dem.tif", np.full((40, 40), value), kind=gdal.GDT_Int16, **stored)
    assert bake("dem.tif", "--vertical-datum", "ellipsoid").frame.height == pytest.approx(metres, abs=0.01)


def test_a_folder_gives_its_geopackages_of_heights_but_not_of_points():
    write_dem("tiles/west.tif", ramp())
    write_dem("tiles/east.gpkg", ramp(), moved(UTM_PLACE, 80, 0), driver="GPKG")
    gdal.VectorTranslate("tiles/sites.gpkg", '{"type": "Point", "coordinates": [15, 37.76]}', format="GPKG")
    assert bake("tiles").metadata["LAPILLI_SOURCE"] == "east.gpkg, west.tif"


def test_a_dem_too_small_for_the_cells_is_not_called_nodata():
    assert "span only 0 m" in refusal("bake", write_dem("row.tif", ramp()[:1]), "-o", "out.tif")
    write_dem("dem.tif", ramp())
    assert "--resolution" in refusal("bake", "dem.tif", "-o", "out.tif", "--size", 1e5, "--resolution", 5000)


def test_each_fill_and_its_reported_share():
    values = np.full((80, 80), 50.0)
    values[:, :20] = values[10:20, 50:60] = np.nan
    write_dem("dem.tif", values)
    shares = {fill: json.loads(lapilli("bake", "dem.tif", "-o", "out.tif", "--fill", fill, "--json").stdout)
              for fill in ["none", "voids", "sea"]}
    assert shares["none"]["filled_share"] == 0
    assert shares["voids"]["filled_share"] == pytest.approx(121 / 6400, rel=0.2)
    assert shares["voids"]["no_ground_share"] == shares["sea"]["sea_share"] == pytest.approx(0.26, abs=0.02)
    sea = bake("dem.tif", "--fill", "sea", "--size", 60_000, "--resolution", 30)
    assert not np.isnan(sea.up).any()
    lon, lat, height = sea.frame.to_geodetic(sea.east[3, 5], sea.north[3, 5], sea.up[3, 5])
    assert height == pytest.approx(undulation(lon, lat), abs=0.02)


@pytest.mark.parametrize("size", [100, 500])
def test_a_void_that_the_edge_of_a_site_cuts_is_still_filled(size):
    expected = bake(write_dem("whole.tif", ramp()), *ORIGIN, "--size", size).up
    values = ramp()
    values[30:50, 30:70] = np.nan
    assert bake(write_dem("dem.tif", values), *ORIGIN, "--size", size).up == pytest.approx(expected, abs=0.01)


def test_a_bay_that_the_edge_of_a_site_cuts_stays_open():
    values = ramp()
    values[30:50, 45:] = np.nan
    assert np.isnan(bake(write_dem("dem.tif", values), *ORIGIN, "--size", 600).up[15, 25:]).all()


@pytest.mark.parametrize("seed", range(4))
def test_random_voids_are_filled_within_the_range_of_the_data(seed):
    values = hills(seed=seed)
    inner = values[8:-8, 8:-8]
    inner[np.random.default_rng(seed).random(inner.shape) < 0.1 + 0.2 * seed] = np.nan
    baked = bake(write_dem("dem.tif", values), "--size", 1500, "--vertical-datum", "ellipsoid")
    heights = baked.up + baked.frame.height
    assert np.nanmin(values) - 0.2 <= heights.min() and heights.max() <= np.nanmax(values)


def test_an_origin_on_no_ground_needs_a_height():
    values = ramp()
    values[:, 30:] = np.nan
    write_dem("dem.tif", values)
    message = refusal("bake", "dem.tif", "-o", "out.tif", "--origin", "14.99773,37.76")
    assert "no ground at the origin" in message
    assert np.nanmin(np.abs(bake("dem.tif").up)) < 1


def test_a_mask_band_is_nodata():
    dataset = gdal.Open(write_dem("dem.tif", ramp()), gdal.GA_Update)
    dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
    dataset.GetRasterBand(1).GetMaskBand().WriteArray(np.tile(255 * (np.arange(80) < 60), (80, 1)))
    del dataset
    row = bake("dem.tif").up[40]
    assert np.isnan(row[61:]).all() and not np.isnan(row[1:59]).any()


@pytest.mark.parametrize("arguments", [[], ["--resolution", 11], ["--resolution", 250]])
@pytest.mark.parametrize("overlap", [0, 1])
def test_four_tiles_give_the_heightfield_of_one_file(arguments, overlap):
    values = hills()
    whole = bake(write_dem("whole.tif", values, DEGREE_PLACE, "EPSG:4326"), "--fill", "none", *arguments)
    for top, bottom in [(0, 37 + overlap), (37, 80)]:
        for left, right in [(0, 45 + overlap), (45, 80)]:
            write_dem(f"tiles/{top}/{left}.tif", values[top:bottom, left:right],
                      moved(DEGREE_PLACE, left, top), "EPSG:4326")
    Path("tiles/readme.txt").write_text("Not a raster.")
    write_dem("tiles/0/0_num.tif", values * 0, DEGREE_PLACE, "EPSG:4326")
    assert bake("tiles", "--fill", "none", *arguments).up == pytest.approx(whole.up, abs=2e-3, nan_ok=True)


def test_tiles_join_across_the_antimeridian():
    values = hills()
    place = (180 - 40 * ARC_SECOND, ARC_SECOND, 0, -17, 0, -ARC_SECOND)
    whole = bake(write_dem("whole.tif", values, place, "EPSG:4326"))
    write_dem("a.tif", values[:, :40], place, "EPSG:4326")
    write_dem("b.tif", values[:, 40:], (-180, *place[1:]), "EPSG:4326")
    assert bake("a.tif", "b.tif").up == pytest.approx(whole.up, abs=2e-3, nan_ok=True)


@pytest.mark.parametrize("order", [1, -1])
def test_the_finest_file_wins_and_the_coarser_fills_its_holes(order):
    fine = np.full((100, 100), 200.0)
    fine[10:30, 10:30] = np.nan
    write_dem("fine.tif", fine / 0.3048, (499_550, 5, 0, 4_179_450, 0, -5), unit="ft")
    write_dem("coarse.tif", np.full((80, 80), 100), (14.98, 0.0005, 0, 37.78, 0, -0.0005), "EPSG:4326")
    files = ["fine.tif", "coarse.tif"][::order]
    baked = bake(*files, *ORIGIN, "--size", 1500, "--vertical-datum", "ellipsoid")
    assert baked.cell == 5
    grounds = [baked.ground(0, 0), baked.ground(600, 0), baked.ground(-150, 150)]
    assert grounds == pytest.approx([200, 100, 100], abs=0.05)


@pytest.mark.parametrize("resolution", [5, 130])
def test_neighbours_on_different_grids_leave_no_seam(resolution):
    def plane(cell, rows, columns, west):
        return 0.1 * (west + (np.arange(columns) + 0.5) * cell) + np.zeros((rows, 1))

    area = [*ORIGIN, "--size", 1300, "--resolution", resolution, "--fill", "none"]
    expected = bake(write_dem("whole.tif", plane(20, 80, 80, 0)), *area).up
    write_dem("west.tif", plane(20, 80, 38, 0))
    write_dem("east.tif", plane(7, 228, 120, 760), (UTM_PLACE[0] + 760, 7, 0, UTM_PLACE[3], 0, -7))
    joined = bake("west.tif", "east.tif", *area)
    assert joined.up == pytest.approx(expected, abs=0.1 * max(10.5, resolution / 8))


@pytest.mark.parametrize("batch", [[], ["--each"]])
def test_among_several_files_an_option_speaks_only_for_those_that_are_silent(batch):
    write_dem("in/silent.tif", np.full((20, 20), 1000), (499_600, 20, 0, 4_179_400, 0, -20), crs=None)
    write_dem("in/labelled.tif", np.full((80, 80), 100), (14.98, 0.0005, 0, 37.78, 0, -0.0005), "EPSG:4979")
    lapilli("bake", "in", *ORIGIN, "--size", 1000, "--crs", "EPSG:32633", "--height-unit", "ft",
            "--vertical-datum", "egm96", *batch, "-o", "out")
    silent, labelled = (Baked(f"out/{name}.tif" if batch else "out") for name in ["silent", "labelled"])
    assert silent.ground(0, 0) == pytest.approx(304.8 + undulation(14.99773, 37.76), abs=0.02)
    assert labelled.ground(400, 0) == pytest.approx(100, abs=0.02)


def test_a_hillshade_in_the_folder_is_not_taken_for_heights():
    write_dem("in/dem.tif", ramp())
    write_dem("in/a_shade.tif", np.full((80, 80), 180), kind=gdal.GDT_Byte)
    assert "a_shade.tif" in refusal("bake", "in", "-o", "out.tif")
