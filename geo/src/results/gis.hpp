#pragma once

#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <filesystem>
#include <lapilli/core/error.hpp>

#include "gdal_access.hpp"

/// Owners of GDAL's vector objects, and what the writers share.
namespace lapilli::geo {

template <auto Destroy>
struct Releaser {
  void operator()(auto* object) const { Destroy(object); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Destroy>>;

using Feature = Owned<OGRFeatureH, OGR_F_Destroy>;
using Geometry = Owned<OGRGeometryH, OGR_G_DestroyGeometry>;
using SpatialReference = Owned<OGRSpatialReferenceH, OSRRelease>;

/// With east first, whatever the registry says.
[[nodiscard]] inline SpatialReference referenceOf(int epsg) {
  SpatialReference reference(OSRNewSpatialReference(nullptr));
  OSRImportFromEPSG(reference.get(), epsg);
  OSRSetAxisMappingStrategy(reference.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return reference;
}

inline void requireWritten(const GdalScope& gdal, const std::filesystem::path& target, bool written = true) {
  if (written && !gdal.failed()) return;
  throw failure({target.string(), "", "The file cannot be written" + gdal.reason() + ".",
                 "Check the free space there."});
}

}  // namespace lapilli::geo
