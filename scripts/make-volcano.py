#!/usr/bin/python3
"""Writes data/volcano.tif: a synthetic stratovolcano, eroded by running water and rockfall.

Usage: scripts/make-volcano.py [OUT.tif]
"""
import heapq
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal, osr

Field = NDArray[np.float64]

SEED = 7
SIZE = 5120.0  # metres a side
CELLS = 512
CRATER_RADIUS = 190.0
CENTRE = (448_000.0, 4_345_000.0)  # UTM 33N: open water in the Tyrrhenian Sea
HEIGHT_STEP = 0.1  # metres
STEEPEST = float(np.tan(np.radians(33)))
NEIGHBOURS = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]

random = np.random.default_rng(SEED)


def noise(cells: int, longest: float, shortest: float) -> Field:
    """Fractal noise with unit deviation, between two wavelengths in metres."""
    along = np.fft.fftfreq(cells, SIZE / cells)
    frequency = np.hypot(along[:, None], along[None, :])
    amplitude = (frequency**2 + longest**-2) ** -0.9 * np.exp(-((frequency * shortest) ** 2))
    amplitude *= 1 - np.exp(-((frequency * longest) ** 2))
    field = np.fft.ifft2(np.fft.fft2(random.normal(size=(cells, cells))) * amplitude).real
    return np.asarray(field / field.std())


def coordinates(cells: int) -> tuple[Field, Field]:
    along = (np.arange(cells) + 0.5) * SIZE / cells - SIZE / 2
    east, north = np.meshgrid(along, -along)
    return east, north


def smoothstep(low: float, high: float, value: Field) -> Field:
    share = np.clip((value - low) / (high - low), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def beside(field: Field, row: int, column: int) -> Field:
    """Each cell's neighbour in one direction."""
    cells = len(field)
    return np.pad(field, 1, mode="edge")[1 + row:1 + row + cells, 1 + column:1 + column + cells]


def blurred(field: Field) -> Field:
    field = (beside(field, -1, 0) + 2 * field + beside(field, 1, 0)) / 4
    return np.asarray((beside(field, 0, -1) + 2 * field + beside(field, 0, 1)) / 4)


def fresh_cone(cells: int) -> Field:
    """At the angle of repose near the top, flattening into an apron."""
    radius = np.hypot(*coordinates(cells))
    radius = radius * (1 + 0.035 * noise(cells, 2500, 500) * smoothstep(200, 1200, radius))
    distances = np.linspace(0, SIZE, 2048)
    slopes = 0.05 + 0.60 * np.exp(-((distances / 1700) ** 1.9))
    heights = np.cumsum(slopes[::-1])[::-1] * distances[1]
    return np.asarray(np.interp(radius, distances, heights))


def flooded(heights: Field) -> Field:
    """Fills pits to their outlets, so that every stream reaches the edge."""
    cells = len(heights)
    level = np.pad(heights, 1).ravel().tolist()
    unseen = np.pad(np.ones_like(heights, dtype=bool), 1)
    shore = np.pad(np.pad(np.zeros((cells - 2, cells - 2), dtype=bool), 1, constant_values=True), 1)
    queue = sorted((level[cell], cell) for cell in np.flatnonzero(shore).tolist())
    waiting = (unseen & ~shore).ravel().tolist()
    steps = [row * (cells + 2) + column for row, column in NEIGHBOURS]
    while queue:
        outlet, cell = heapq.heappop(queue)
        for step in steps:
            if waiting[cell + step]:
                waiting[cell + step] = False
                level[cell + step] = max(level[cell + step], outlet + 0.02)
                heapq.heappush(queue, (level[cell + step], cell + step))
    return np.reshape(level, unseen.shape)[1:-1, 1:-1]


def drainage(heights: Field) -> tuple[Field, Field]:
    """The area that drains through each cell, and the slope down which it leaves.

    Each cell's outlet is drawn by lot, so that streams do not follow the grid's eight directions.
    """
    cells = len(heights)
    index = np.arange(heights.size).reshape(heights.shape)
    receivers, best, steepest = index, np.zeros_like(heights), np.zeros_like(heights)
    for row, column in NEIGHBOURS:
        slope = np.maximum(heights - beside(heights, row, column), 0) / (np.hypot(row, column) * SIZE / cells)
        lot = slope**3 / random.exponential(size=heights.shape)
        receivers = np.where(lot > best, beside(index.astype(float), row, column).astype(int), receivers)
        best, steepest = np.maximum(best, lot), np.maximum(steepest, slope)
    area = [(SIZE / cells) ** 2] * heights.size
    downstream = receivers.ravel().tolist()
    for cell in np.argsort(-heights, axis=None).tolist():
        if downstream[cell] != cell:
            area[downstream[cell]] += area[cell]
    return np.reshape(area, heights.shape), steepest


def slumped(heights: Field, rounds: int) -> Field:
    """Moves rock down whatever is steeper than it can stand."""
    cell = SIZE / len(heights)
    for _ in range(rounds):
        change = np.zeros_like(heights)
        for row, column in NEIGHBOURS:
            rise = beside(heights, row, column) - heights
            limit = STEEPEST * cell * np.hypot(row, column)
            change += rise - np.clip(rise, -limit, limit)
        heights = heights + change / 8
    return heights


def eroded(heights: Field, rounds: int, strength: float) -> Field:
    """Cuts channels by the stream power law: in proportion to slope and to a power of the drained area."""
    cells = len(heights)
    radius = np.hypot(*coordinates(cells))
    softness = 0.3 + 0.6 * smoothstep(150, 1100, radius) - 0.5 * smoothstep(1400, 2500, radius)
    softness *= np.exp(0.3 * noise(cells, 1500, 150))
    for number in range(rounds):
        if number % 6 == 0:
            heights = flooded(heights)
        area, slope = drainage(heights)
        cut = slope * np.minimum(strength * softness * np.sqrt(area), 0.8 * SIZE / cells)
        heights = slumped(heights - 0.8 * cut - 0.2 * blurred(cut), 1)
    return heights


def warped(heights: Field, metres: float) -> Field:
    """Pushes the ground sideways by smooth noise, so that valleys wind."""
    cells = len(heights)
    rows, columns = (np.clip(index + metres * cells / SIZE * noise(cells, 450, 170), 0, cells - 1.001)
                     for index in np.indices(heights.shape))
    row, column, down, across = rows.astype(int), columns.astype(int), rows % 1, columns % 1
    north, south = (heights[at, column] * (1 - across) + heights[at, column + 1] * across
                    for at in (row, row + 1))
    return np.asarray(north * (1 - down) + south * down)


def doubled(heights: Field) -> Field:
    return blurred(np.repeat(np.repeat(heights, 2, axis=0), 2, axis=1))


def with_crater(heights: Field) -> Field:
    east, north = coordinates(len(heights))
    radius = np.hypot(east, north)
    rim = float(np.median(heights[np.abs(radius - CRATER_RADIUS) < 10]))
    ragged = radius + 7 * noise(len(heights), 220, 35) * smoothstep(20, 150, radius)
    bowl = rim + 0.66 * (np.hypot(ragged, 55) - np.hypot(CRATER_RADIUS, 55))
    return np.asarray(np.minimum(heights, bowl))


def volcano() -> Field:
    heights = fresh_cone(CELLS // 4) + 3.5 * noise(CELLS // 4, 400, 70)
    heights = warped(doubled(eroded(heights, 36, 0.018)), 11)
    heights = doubled(eroded(heights + 1.6 * noise(CELLS // 2, 160, 40), 54, 0.014))
    heights = eroded(heights + 0.9 * noise(CELLS, 80, 20), 42, 0.016)
    heights = slumped(with_crater(heights), 10)
    steepness = np.hypot(*np.gradient(heights, SIZE / CELLS))
    heights += (0.08 + 0.7 * steepness) * noise(CELLS, 60, 18)
    return np.asarray(heights - heights.min())


def save(heights: Field, path: Path) -> None:
    gdal.UseExceptions()
    options = ["COMPRESS=DEFLATE", "PREDICTOR=2", "ZLEVEL=9", f"BLOCKYSIZE={CELLS}"]
    dataset = gdal.GetDriverByName("GTiff").Create(str(path), CELLS, CELLS, 1, gdal.GDT_UInt16, options)
    crs = osr.SpatialReference()
    crs.SetFromUserInput("EPSG:32633+5773")
    dataset.SetSpatialRef(crs)
    cell = SIZE / CELLS
    dataset.SetGeoTransform([CENTRE[0] - SIZE / 2, cell, 0, CENTRE[1] + SIZE / 2, 0, -cell])
    dataset.SetMetadataItem("TIFFTAG_IMAGEDESCRIPTION",
                            "Synthetic volcano from Lapilli's scripts/make-volcano.py. No such place exists.")
    band = dataset.GetRasterBand(1)
    band.SetScale(HEIGHT_STEP)
    band.WriteArray(np.round(heights / HEIGHT_STEP).astype(np.uint16))


if __name__ == "__main__":
    save(volcano(), Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "data/volcano.tif")
