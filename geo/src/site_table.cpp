#include "site_table.hpp"

#include <cpl_string.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "text.hpp"

namespace lapilli::geo {
namespace {

enum Column { kName, kLon, kLat, kSize, kResolution, kColumns };
using Header = std::array<int, kColumns>;

/// For each column, the headings that mean it, the best first.
constexpr std::array<std::string_view, kColumns> kHeadings{" name sitename site label title id ",
                                                           " lon longitude long lng x ", " lat latitude y ",
                                                           " size ", " resolution res "};
constexpr std::array<const char*, kColumns> kColumnNames{"name", "lon", "lat", "size", "resolution"};

std::string replaced(const std::string& text, const char* from, const char* to) {
  return CPLString(text).replaceAll(from, to);
}

std::string tidied(std::string cell) {
  for (const char* invisible : {"\uFEFF", "\u200B"}) cell = replaced(cell, invisible, "");
  for (const char* space : {"\u00A0", "\u202F"}) cell = replaced(cell, space, " ");
  return trimmed(cell);
}

/// "Size (m)" becomes "size".
std::string plainHeading(const std::string& cell) {
  std::string plain;
  std::string word;
  for (const unsigned char letter : lowerCase(cell) + " ") {
    if (std::isalnum(letter) != 0) {
      word += static_cast<char>(letter);
      continue;
    }
    constexpr std::string_view kUnits = " m metres meters deg degrees dd wgs84 ";
    if (kUnits.find(" " + word + " ") == std::string_view::npos) plain += word;
    word.clear();
  }
  return plain;
}

std::optional<Header> headerOf(const TableRow& row) {
  Header header;
  header.fill(-1);
  std::array<std::size_t, kColumns> ranks;
  ranks.fill(std::string_view::npos);
  std::optional<std::string> doubtful;
  for (int cell = 0; cell < std::ssize(row.cells); ++cell) {
    const std::string heading = plainHeading(row.cells[cell]);
    for (int column = 0; column < kColumns; ++column) {
      const std::size_t rank = kHeadings[column].find(" " + heading + " ");
      const bool repeated = rank != std::string_view::npos && rank == ranks[column];
      const bool otherUnit =
          column >= kSize && rank == std::string_view::npos && heading.starts_with(kColumnNames[column]);
      if (repeated || otherUnit) doubtful = row.cells[cell];
      if (rank < ranks[column]) header[column] = cell;
      ranks[column] = std::min(ranks[column], rank);
    }
  }
  if (header[kLon] < 0 || header[kLat] < 0) return std::nullopt;
  if (doubtful) {
    throw badInput(
        {.place = row.place,
         .cause = fmt::format("The column \"{}\" is repeated, or may not be in metres.", *doubtful),
         .remedy = "Use the columns name, lon, lat and, in metres, size and resolution."});
  }
  return header;
}

std::optional<double> parseDegrees(std::string text, std::string_view hemispheres) {
  text = lowerCase(replaced(replaced(replaced(text, "\u2212", "-"), "\u00B0", ""), ",", "."));
  const std::string number = trimmed(trimmed(text, hemispheres));
  const std::optional<double> degrees = parseNumber(number);
  if (!degrees || text.find(hemispheres[1]) == std::string::npos) return degrees;
  return *degrees < 0 ? std::nullopt : std::optional(-*degrees);
}

/// The table's coordinates tell which mark is its decimal one. The other, before three digits, groups
/// thousands.
std::optional<double> parseMetres(std::string text, char decimalMark) {
  if (text.ends_with('m')) text = trimmed(text.substr(0, text.size() - 1));
  const std::string groupMarks{decimalMark == ',' ? '.' : ',', ' ', '\''};
  for (std::size_t at = 0; (at = text.find_first_of(groupMarks, at + 1)) != std::string::npos;) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789", at + 1), text.size());
    if (end - at == 4 && !text.starts_with('0')) text.erase(at, 1);
  }
  return parseNumber(replaced(text, ",", "."));
}

class TableReader {
 public:
  TableReader(const Header& header, std::size_t width, std::span<const TableRow> rows)
      : header_(header), width_(width) {
    const auto votes = [&](char mark) {
      return std::ranges::count_if(rows, [&](const TableRow& row) {
        return (cell(row, kLon) + cell(row, kLat)).find(mark) != std::string::npos;
      });
    };
    decimalMark_ = votes(',') > votes('.') ? ',' : '.';
  }

  /// Blank rows, comments and repeats of the header hold no site.
  [[nodiscard]] bool holdsSite(const TableRow& row) const {
    if (std::ranges::all_of(row.cells, [](const std::string& text) { return tidied(text).empty(); }))
      return false;
    const bool placed = parseDegrees(cell(row, kLon), "ew").has_value();
    const std::string& first = row.cells.front();
    // "#12" is a name or a number.
    if (first.starts_with('#')) return placed && first.find_first_of("0123456789") == 1;
    return placed || !headerOf(row);
  }

  [[nodiscard]] Site siteOf(const TableRow& row) const {
    Site site{.name = cell(row, kName), .place = row.place};
    const auto refuse = [&](std::string cause, std::string remedy) {
      if (!site.problem)
        site.problem = {.place = row.place, .cause = std::move(cause), .remedy = std::move(remedy)};
    };
    for (std::size_t extra = width_; extra < row.cells.size(); ++extra) {
      if (tidied(row.cells[extra]).empty()) continue;
      refuse("The row has more cells than the header.",
             "Put quotes round any name or number that holds a comma.");
    }
    if (CPLIsUTF8(site.name.c_str(), -1) == 0)
      refuse("The name is not UTF-8 text.", "Save the file as CSV UTF-8.");
    const auto checked = [&](Column column, std::optional<double> number, const char* remedy) {
      if (!number)
        refuse(fmt::format("The {} \"{}\" is not a number.", kColumnNames[column],
                           cell(row, column).substr(0, 60)),
               remedy);
      return number.value_or(0);
    };
    site.lon = checked(kLon, parseDegrees(cell(row, kLon), "ew"), "Give decimal degrees, such as 14.9934.");
    site.lat = checked(kLat, parseDegrees(cell(row, kLat), "ns"), "Give decimal degrees, such as 37.7510.");
    const auto metres = [&](Column column) -> std::optional<double> {
      if (cell(row, column).empty()) return std::nullopt;
      return checked(column, parseMetres(cell(row, column), decimalMark_), "Give metres, or leave it empty.");
    };
    site.size = metres(kSize);
    site.resolution = metres(kResolution);
    return site;
  }

 private:
  [[nodiscard]] std::string cell(const TableRow& row, Column column) const {
    return header_[column] >= 0 && header_[column] < std::ssize(row.cells)
               ? tidied(row.cells[header_[column]])
               : "";
  }

  Header header_;
  std::size_t width_;
  char decimalMark_ = '.';
};

}  // namespace

std::vector<TableRow> splitCsv(std::string_view text, char separator) {
  std::vector<TableRow> rows{{"line 1", {""}}};
  bool quoted = false;
  int line = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (letter == '\r' && next == '\n') continue;
    const bool endsLine = letter == '\n' || letter == '\r';
    line += endsLine ? 1 : 0;
    std::string& cell = rows.back().cells.back();
    if (letter == '"' && quoted && next == '"') {
      cell += text[++at];
    } else if (letter == '"' && (quoted || cell.empty())) {
      quoted = !quoted;
    } else if (!quoted && letter == separator) {
      rows.back().cells.emplace_back();
    } else if (!quoted && endsLine) {
      rows.push_back({fmt::format("line {}", line), {""}});
    } else if (quoted || letter != ' ' || !cell.empty()) {
      cell += letter;
    }
  }
  if (quoted) {
    throw badInput(
        {.place = rows.back().place, .cause = "A quote is never closed.", .remedy = "Close or remove it."});
  }
  return rows;
}

std::optional<std::vector<Site>> sitesOfTable(const std::vector<TableRow>& rows) {
  constexpr std::size_t kMostTitleRows = 50;
  for (std::size_t first = 0; first < std::min(rows.size(), kMostTitleRows); ++first) {
    const std::optional<Header> header = headerOf(rows[first]);
    if (!header) continue;
    const std::span body = std::span(rows).subspan(first + 1);
    const TableReader reader(*header, rows[first].cells.size(), body);
    std::vector<Site> sites;
    for (const TableRow& row : body) {
      if (reader.holdsSite(row)) sites.push_back(reader.siteOf(row));
    }
    return sites;
  }
  return std::nullopt;
}

}  // namespace lapilli::geo
