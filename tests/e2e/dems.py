"""Makes DEMs for the bake's tests, and reads and checks what it writes."""
import math
from pathlib import Path

import enu_oracle
import numpy as np
from harness import lapilli
from osgeo import gdal, osr

UTM = "EPSG:32633"
UTM_PLACE = (499_000, 20, 0, 4_180_000, 0, -20)
ARC_SECOND = 1 / 3600
DEGREE_PLACE = (15, ARC_SECOND, 0, 37.76, 0, -ARC_SECOND)


def hills(rows=80, columns=None, seed=1, base=1000):
    """Smooth hills with pixel-sized roughness, so that any misplaced sample shows."""
    y, x = np.mgrid[:rows, :columns or rows]
    return base + 60 * np.sin(x / 9) * np.cos(y / 7) + np.random.default_rng(seed).uniform(0, 8, x.shape)


def write_dem(path, values, place=UTM_PLACE, crs=UTM, kind=gdal.GDT_Float32, driver="GTiff", options=(),
              nodata=None, unit=None, scale=None, offset=None, metadata=None):
    dataset = gdal.GetDriverByName("MEM").Create("", values.shape[1], values.shape[0], 1, kind)
    dataset.SetGeoTransform(place)
    if crs:
        reference = osr.SpatialReference()
        reference.SetFromUserInput(crs)
        reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
        dataset.SetSpatialRef(reference)
    dataset.SetMetadata(metadata or {})
    band = dataset.GetRasterBand(1)
    band.WriteArray(values)
    for setter, value in [(band.SetNoDataValue, nodata), (band.SetUnitType, unit), (band.SetScale, scale),
                          (band.SetOffset, offset)]:
        if value is not None:
            setter(value)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    gdal.GetDriverByName(driver).CreateCopy(str(path), dataset, options=list(options))
    return path


def moved(place, columns, rows):
    """The geotransform of a part that starts at a column and row."""
    x, y = gdal.ApplyGeoTransform(place, columns, rows)
    return (x, place[1], place[2], y, place[4], place[5])


class Baked:
    """A heightfield file."""

    def __init__(self, path, run=None):
        dataset = gdal.Open(str(path))
        self.run = run
        self.up = dataset.ReadAsArray().astype(float)
        self.metadata = dataset.GetMetadata()
        self.place = dataset.GetGeoTransform()
        self.cell = self.place[1]
        self.frame = enu_oracle.Frame(*map(float, self.metadata["LAPILLI_ORIGIN"].split(",")))
        rows, columns = np.mgrid[:self.up.shape[0], :self.up.shape[1]]
        self.east = self.place[0] + (columns + 0.5) * self.cell
        self.north = self.place[3] - (rows + 0.5) * self.cell

    def ground(self, east, north, up_at=None):
        """Bilinear between the cell centres, or between `up_at` of them."""
        x, y = (east - self.place[0]) / self.cell - 0.5, (self.place[3] - north) / self.cell - 0.5
        column, row = int(x), int(y)
        near = np.s_[row:row + 2, column:column + 2]
        corners = np.vectorize(up_at)(self.east[near], self.north[near]) if up_at else self.up[near]
        return np.array([row + 1 - y, y - row]) @ corners @ np.array([column + 1 - x, x - column])

    def assert_matches_oracle(self, terrain, datum="egm96", count=150):
        """Within 0.02 m + 0.05 m x slope at random cell centres, with ground in the same places."""
        compared = 0
        for cell in np.random.default_rng(0).integers(self.up.size, size=count):
            east, north, up = self.east.flat[cell], self.north.flat[cell], self.up.flat[cell]

            def exact(dx=0.0, dy=0.0):
                return enu_oracle.terrain_up(terrain, self.frame, east + dx, north + dy, datum)

            expected = exact()
            if math.isnan(expected) != math.isnan(up):
                # On the very edge of the data, the oracle's first guess may fall off it.
                reach = 0.05 + math.hypot(east, north) / 6.4e6 * 5000
                around = [exact(dx, dy) for dx in (-reach, reach) for dy in (-reach, reach)]
                assert any(math.isnan(other) == math.isnan(up) for other in around), (east, north, up)
            elif not math.isnan(expected):
                compared += 1
                if abs(up - expected) > 0.02:
                    slope = math.hypot(exact(dx=0.05) - expected, exact(dy=0.05) - expected) / 0.05
                    assert abs(up - expected) <= 0.02 + 0.05 * slope, (east, north, up, expected)
        assert compared >= count / 10


def bake(*arguments, **options):
    return Baked("out.tif", lapilli("bake", *arguments, "-o", "out.tif", **options))
