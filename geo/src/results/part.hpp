#pragma once

#include <lapilli/geo/summary.hpp>

#include "results/table.hpp"

namespace lapilli::geo {

/// Says which share of which run a file holds. A deposit carries its record, and a table has it beside it.
struct PartRecord {
  /// What all parts of a run agree on, each under the words for it.
  std::vector<std::pair<std::string, std::string>> run;
  Shard shard;
  TableHeading heading;  ///< With no listing for a deposit.
  std::string content;   ///< A table's checksum.
  Summary summary;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] static PartRecord parse(const std::string& text, const std::filesystem::path& part);
};

inline constexpr const char* kRecordSuffix = ".shard";
inline constexpr const char* kRecordKey = "LAPILLI_SHARD";
inline constexpr const char* kTerrainAspect = "terrain";

}  // namespace lapilli::geo
