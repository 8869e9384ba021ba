#include "bake_options.hpp"

#include "option_values.hpp"

namespace lapilli::cli {

void addDemReadingOptions(Command& command, BakeOptions& options) {
  command.option("--crs", "CRS",
                 "The DEM's coordinate system, such as EPSG:32633, if it has none or a wrong one",
                 [&options](const std::string& text) { options.crs = text; });
  command.option("--height-unit", "m|ft|us-ft|cm|km", "The unit of the DEM's heights, if it does not say",
                 [&options](const std::string& text) {
                   options.heightUnit = parseChoice<HeightUnit>(text, {{"m", HeightUnit::kMetre},
                                                                       {"ft", HeightUnit::kFoot},
                                                                       {"us-ft", HeightUnit::kUsSurveyFoot},
                                                                       {"cm", HeightUnit::kCentimetre},
                                                                       {"km", HeightUnit::kKilometre}});
                 });
  command.option("--vertical-datum", "ellipsoid|egm96|CRS",
                 "What the heights are above (default: what the DEM declares, else egm96)",
                 [&options](const std::string& text) { options.verticalDatum = text; });
  command.option(
      "--fill", "voids|none|sea", "Fill enclosed voids (default), nothing, or also the outside at sea level",
      [&options](const std::string& text) {
        options.fill =
            parseChoice<Fill>(text, {{"voids", Fill::kVoids}, {"none", Fill::kNone}, {"sea", Fill::kSea}});
      });
}

}  // namespace lapilli::cli
