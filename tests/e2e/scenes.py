"""Small scenes on terrain that the tests make, and readers of what comes out."""
import csv
import json
from pathlib import Path

import numpy as np
from osgeo import gdal, osr

gdal.UseExceptions()

ORIGIN = (15.0, 37.75, 100.0)
CAMERA = {"enu": [0, -100, 50], "look_at": [0, 0, 50], "fov": 90}


def write_raster(name, heights, cell, centre=(0, 0), crs=None, metadata=None):
    rows, columns = heights.shape
    raster = gdal.GetDriverByName("GTiff").Create(str(name), columns, rows, 1, gdal.GDT_Float32)
    raster.SetGeoTransform([centre[0] - columns * cell / 2, cell, 0, centre[1] + rows * cell / 2, 0, -cell])
    if crs:
        reference = osr.SpatialReference()
        reference.SetFromUserInput(crs)
        raster.SetSpatialRef(reference)
    raster.SetMetadata(metadata or {})
    raster.GetRasterBand(1).WriteArray(heights)


def write_heightfield(name="ground.tif", up=lambda east, north: 0 * east, cells=101, cell=10.0, origin=ORIGIN,
                      metadata=None):
    axis = (np.arange(cells) - (cells - 1) / 2) * cell
    lon, lat, height = origin
    write_raster(name, up(*np.meshgrid(axis, -axis)), cell,
                 crs=f"+proj=ortho +lon_0={lon} +lat_0={lat} +datum=WGS84",
                 metadata={"LAPILLI_FORMAT": "1", "LAPILLI_ORIGIN": f"{lon},{lat},{height}",
                           **(metadata or {})})


def write_scene(*emitters, **keys):
    """Writes scene.json, on flat ground unless there is a ground.tif already."""
    if not Path("ground.tif").exists():
        write_heightfield()
    scene = {"version": 1, "terrain": {"heightfield": "ground.tif"}, "emitters": emitters, **keys}
    Path("scene.json").write_text(json.dumps(scene, indent=2))
    return "scene.json"


def spray(**keys):
    return {"name": "spray", "position": {"enu": [0, 0, 1]}, "cone_angle": 25, "speed": [20, 35], "rate": 200,
            "lifetime": 8, "size": 4, "color": "#ff8000", **keys}


def ball(**keys):
    """One particle that, with no gravity, hangs where CAMERA looks."""
    return {"name": "ball", "position": {"enu": [0, 0, 50]}, "bursts": [{"time": 0, "count": 1}], "size": 150,
            **keys}


def read_png(name):
    """Rows, columns, channels."""
    return np.moveaxis(gdal.Open(str(name)).ReadAsArray(), 0, -1).astype(int)


def read_csv(name):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def columns(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows])
