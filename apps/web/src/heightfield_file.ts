import { fromArrayBuffer, type GeoTIFFImage } from "geotiff";

import { LapilliError, messageOf } from "./error.js";
import type { Heightfield } from "./native/terrain.js";

const MAX_CELLS_A_SIDE = 8192;
const BAKE_AGAIN = "Make it again with lapilli bake.";

export interface BakedHeightfield extends Heightfield {
  geoidHeight: number | undefined;
}

async function readImage(image: GeoTIFFImage): Promise<BakedHeightfield> {
  const metadata = ((await image.getGDALMetadata()) ?? {}) as Partial<Record<string, string>>;
  const format = metadata.LAPILLI_FORMAT?.trim();
  if (format === undefined) {
    throw new LapilliError(
      "It is not a heightfield: it has no LAPILLI_FORMAT. If it is a DEM, run lapilli bake on it.",
    );
  }
  if (format !== "1") throw new LapilliError(`It has LAPILLI_FORMAT=${format}, and this version reads format 1.`);

  const place = (metadata.LAPILLI_ORIGIN ?? "").split(",").map(parseFloat);
  if (place.length !== 3 || place.some(Number.isNaN)) {
    throw new LapilliError(`Its LAPILLI_ORIGIN is not lon,lat,height. ${BAKE_AGAIN}`);
  }
  const [columns, rows] = [image.getWidth(), image.getHeight()];
  if (Math.max(columns, rows) > MAX_CELLS_A_SIDE) {
    throw new LapilliError(
      `Its ${columns} x ${rows} cells are over a browser's limit of ${MAX_CELLS_A_SIDE} a side. ` +
        "Nest a small fine heightfield in a large coarse one.",
    );
  }
  const [westEdge, northEdge] = image.getOrigin();
  const [cellEast, cellSouth] = image.getResolution();
  const [heights] = await image.readRasters();
  if (image.getSamplesPerPixel() !== 1 || !(heights instanceof Float32Array) || !(cellEast > 0 && cellSouth < 0)) {
    throw new LapilliError(`A heightfield is one north-up band of Float32, and this is not. ${BAKE_AGAIN}`);
  }
  // A GIS that saves the file again may swap NaN for its own marker.
  const nodata = Math.fround(image.getGDALNoData() ?? NaN);
  const geoid = parseFloat(metadata.LAPILLI_GEOID ?? "");
  return {
    origin: { lon: place[0], lat: place[1], height: place[2] },
    grid: { westEdge, northEdge, cellEast, cellNorth: -cellSouth, columns, rows },
    heights: Number.isNaN(nodata) ? heights : heights.map((up) => (up === nodata ? NaN : up)),
    geoidHeight: Number.isNaN(geoid) ? undefined : geoid,
  };
}

/** `name` is for messages. */
export async function readHeightfield(bytes: ArrayBuffer, name: string): Promise<BakedHeightfield> {
  try {
    return await readImage(await (await fromArrayBuffer(bytes)).getImage());
  } catch (error) {
    const cause = messageOf(error);
    throw new LapilliError(
      `${name}: ${error instanceof LapilliError ? cause : `It is no GeoTIFF, or a damaged one (${cause}). ${BAKE_AGAIN}`}`,
    );
  }
}
