#include "scene/json_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/error.hpp>

#include "scene/file_bytes.hpp"

namespace lapilli {
namespace {

constexpr std::size_t kLineColumns = 110;
constexpr std::size_t kQuotedColumns = 60;

/// Editors of JSON with comments allow trailing commas, and the parser does not.
std::string withTrailingCommasBlanked(std::string_view original) {
  std::string text(original);
  char previous = '[';
  std::size_t trailingComma = text.npos;
  for (std::size_t at = 0; at < text.size(); at = endOfToken(text, at) + 1) {
    const char next = text[at];
    if (next == '/' || next == ' ' || next == '\t' || next == '\r' || next == '\n') continue;
    if ((next == ']' || next == '}') && trailingComma != text.npos) text[trailingComma] = ' ';
    trailingComma = next == ',' && previous != '[' && previous != '{' ? at : text.npos;
    previous = next;
  }
  return text;
}

std::string lineAndColumn(std::string_view text, std::size_t bytesRead) {
  text = text.substr(0, std::max<std::size_t>(bytesRead, 1) - 1);
  return fmt::format("line {}, column {}", std::count(text.begin(), text.end(), '\n') + 1,
                     text.size() - (text.rfind('\n') + 1) + 1);
}

/// As when a tool has dropped the line breaks of a file.
bool isOneLineWithAComment(std::string_view text) {
  if (text.find_first_of("\r\n") != text.npos) return false;
  for (std::size_t at = 0; at < text.size(); at = endOfToken(text, at) + 1) {
    if (text.substr(at, 2) == "//") return true;
  }
  return false;
}

/// Builds a document within the limits, and notices repeated keys, which the stock builder overwrites.
class DocumentBuilder : public nlohmann::json_sax<Json> {
 public:
  DocumentBuilder(Json& root, std::string_view text, const std::string& file)
      : slot_(&root), text_(text), file_(file) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t&) override { return add(value); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(Json::object()); }
  bool start_array(std::size_t) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    const auto [member, isNew] = open_.back().container->emplace(name, nullptr);
    open_.back().key = member.key();
    if (!isNew) throw badInput({file_, place(), "The key is given twice.", "Keep one of them."});
    slot_ = &member.value();
    return true;
  }

  bool parse_error(std::size_t bytesRead, const std::string& token, const Json::exception& error) override {
    // The library's text reads "[json.exception...] parse error at ...: ... - CAUSE; last read: '...'; ...".
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause = dash == cause.npos ? "a number is too large" : cause.substr(dash + 3);
    throw badInput(
        {file_, lineAndColumn(text_, bytesRead),
         fmt::format("This is not JSON: {}, at {}.", cause.substr(0, cause.find("; last read")),
                     quote(token.substr(token.size() - std::min<std::size_t>(token.size(), 24)))),
         bytesRead > text_.size() && isOneLineWithAComment(text_)
             ? "A // comment hides the rest, as there is no line break. Send a file with curl -T, not -d."
             : "Check commas, brackets and straight double quotes, write finite numbers like 0.5, and save "
               "the file as UTF-8."});
  }

 private:
  struct Level {
    Json* container;
    std::string_view key;
  };

  [[nodiscard]] std::string place() const {
    std::string path;
    for (const Level& level : open_) {
      path += level.container->is_array()
                  ? fmt::format("[{}]", std::max<std::size_t>(level.container->size(), 1) - 1)
                  : fmt::format("{}{}", path.empty() ? "" : ".", level.key.substr(0, kQuotedColumns));
    }
    return path;
  }

  bool add(Json value) {
    if (++values_ > kMaxJsonValues) {
      throw badInput({file_, place(), fmt::format("There are more than {} values.", kMaxJsonValues),
                      "Split it into several files."});
    }
    if (!open_.empty() && open_.back().container->is_array()) slot_ = &open_.back().container->emplace_back();
    *slot_ = std::move(value);
    return true;
  }

  bool open(Json container) {
    if (open_.size() == kMaxJsonDepth) {
      throw badInput({file_, place(), fmt::format("Brackets are nested more than {} deep.", kMaxJsonDepth),
                      "Check that they are closed."});
    }
    add(std::move(container));
    open_.push_back({slot_, {}});
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  Json* slot_;
  std::string_view text_;
  const std::string& file_;
  std::vector<Level> open_;
  std::size_t values_ = 0;
};

std::string formatScalar(const Json& value) {
  // 60 reads better than the library's 60.0.
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string formatIndented(const Json& value, const std::vector<std::string_view>& keyOrder,
                           std::size_t indent, std::size_t column) {
  if (!value.is_structured()) return formatScalar(value);
  std::vector<Json::const_iterator> members;
  for (auto member = value.begin(); member != value.end(); ++member) members.push_back(member);
  if (value.is_object()) {
    std::ranges::stable_sort(members, {},
                             [&](auto member) { return std::ranges::find(keyOrder, member.key()); });
  }
  const std::string newLine = "\n" + std::string(indent + 2, ' ');
  std::string oneLine;
  std::string manyLines;
  for (const auto& member : members) {
    std::string text = value.is_object() ? formatScalar(member.key()) + ": " : "";
    text += formatIndented(*member, keyOrder, indent + 2, indent + 2 + text.size());
    if (oneLine.size() < kLineColumns) oneLine.append(oneLine.empty() ? "" : ", ").append(text);
    manyLines.append(manyLines.empty() ? "" : ",").append(newLine).append(text);
  }
  const bool fits = column + oneLine.size() + 3 <= kLineColumns && oneLine.find('\n') == oneLine.npos;
  const std::string inside = fits ? oneLine : manyLines + newLine.substr(0, indent + 1);
  return value.is_object() ? "{" + inside + "}" : "[" + inside + "]";
}

}  // namespace

std::size_t endOfToken(std::string_view text, std::size_t at) {
  const std::string_view opening = text.substr(at, 2);
  if (opening == "//") return std::min(text.find_first_of("\r\n", at), text.size());
  if (opening == "/*") return std::min(text.find("*/", at + 2), text.size()) + 1;
  if (text[at] != '"') return at;
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

std::string readJsonText(const std::filesystem::path& file) { return readUpTo(file, kMaxJsonBytes); }

Json parseJson(std::string_view text, const std::string& file) {
  // The parser would take a zero byte for the end, and ignore the rest.
  if (const std::size_t zero = text.find('\0'); zero != text.npos) {
    throw badInput({file, lineAndColumn(text, zero + 1), "This is not UTF-8 text.",
                    "Give a JSON file, saved as UTF-8 and not as UTF-16."});
  }
  if (text.size() > kMaxJsonBytes) {
    throw badInput({file, "", fmt::format("The text is longer than {} MiB.", kMaxJsonBytes >> 20),
                    "Check that it is the right file."});
  }
  Json root;
  DocumentBuilder builder(root, text, file);
  Json::sax_parse(withTrailingCommasBlanked(text), &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return root;
}

std::string formatJson(const Json& value, const std::vector<std::string_view>& keyOrder) {
  return formatIndented(value, keyOrder, 0, 0) + "\n";
}

std::string quote(const Json& value) {
  if (value.is_number_float()) return formatScalar(value);
  const std::string text = value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  return text.size() <= kQuotedColumns ? text : text.substr(0, kQuotedColumns) + "...";
}

const std::vector<EmbeddedFile>& embeddedFiles() {
  static const std::vector<EmbeddedFile> files{
#include "embedded/scene_data.inc"
  };
  return files;
}

Json embeddedJson(std::string_view name) {
  const auto file = std::ranges::find(embeddedFiles(), name, &EmbeddedFile::name);
  if (file == embeddedFiles().end()) throw failure({std::string(name), "", "This build lacks the file."});
  return parseJson(file->text, std::string(name));
}

}  // namespace lapilli
