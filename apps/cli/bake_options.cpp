#include "bake_options.hpp"

#include "option_values.hpp"

namespace lapilli::cli {

void addDemReadingOptions(Command& command, BakeOptions& options) {
  command.option("--crs", "CRS",
                 "The DEM's coordinate system, such as EPSG:32633, if it has none or a wrong one",
                 [&options](const std::string& text) { options.crs = text; });
  command.option("--height-unit", "m|ft|us-ft|cm|km", "The unit of the DEM's heights, if it does not say",
                 [&options](const std::string& text) {
                   options.heightUnit = parseName<HeightUnit>(text, kHeightUnitNames);
                 });
  command.option("--vertical-datum", "ellipsoid|egm96|CRS",
                 "What the heights are above (default: what the DEM declares, else egm96)",
                 [&options](const std::string& text) { options.verticalDatum = text; });
  command.option("--fill", "voids|none|sea",
                 "Fill enclosed voids (default), nothing, or also the outside at sea level",
                 [&options](const std::string& text) { options.fill = parseName<Fill>(text, kFillNames); });
}

}  // namespace lapilli::cli
