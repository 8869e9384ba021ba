#pragma once

#include <lapilli/geo/sites.hpp>

namespace lapilli::geo {

struct TableRow {
  std::string place;
  std::vector<std::string> cells;
};

/// Splits CSV text as spreadsheets write it. A quote counts only at the start of a cell.
[[nodiscard]] std::vector<TableRow> splitCsv(std::string_view text, char separator);

/// The sites under the first row that names the coordinate columns, or nothing if no row does.
[[nodiscard]] std::optional<std::vector<Site>> sitesOfTable(const std::vector<TableRow>& rows);

}  // namespace lapilli::geo
