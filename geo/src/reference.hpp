#pragma once

#include <gdal.h>

#include <lapilli/core/terrain_source.hpp>

#include "transforms.hpp"

namespace lapilli::geo {

/// What a raster's numbers mean: where its pixels are, and what its values measure.
struct Reference {
  Projection projection;
  HeightDatum datum;
  double metresPerUnit = 1;  ///< Negative for depths.

  std::string crsName;
  std::string unitName;
  std::string declaredDatum = "none";
  std::string appliedDatum;
  bool datumAssumed = false;
  std::vector<std::string> notes;
};

/// Settles a raster's reference from what it declares and the options, which win. Throws where it is
/// ambiguous.
[[nodiscard]] Reference referenceOf(GDALDatasetH dataset, const std::string& path, const Affine& affine,
                                    const BakeOptions& options);

/// The options as they apply to each of several files. Where only some files say a thing, an option speaks
/// for the others; where all do, it can only be meant to overrule them.
[[nodiscard]] std::vector<BakeOptions> optionsForEach(const std::vector<std::string>& paths,
                                                      const BakeOptions& options);

/// Throws if `crs` or `verticalDatum` names nothing that PROJ knows.
void checkReferenceOptions(const BakeOptions& options);

}  // namespace lapilli::geo
