#include "scene/schema.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <lapilli/core/error.hpp>
#include <numeric>

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#else
#include <regex>
#endif

namespace lapilli {
namespace {

constexpr std::size_t kLongestWord = 64;

bool isInt64(const Json& value) {
  if (value.is_number_unsigned()) return value.get<std::uint64_t>() <= INT64_MAX;
  if (!value.is_number_float()) return value.is_number();
  const double number = value.get<double>();
  return number == std::floor(number) && std::abs(number) < 0x1p63;
}

struct Type {
  std::string_view keyword;
  std::string_view noun;
  bool (*holds)(const Json&);
};

constexpr std::array<Type, 7> kTypes{{
    {"number", "a number", [](const Json& value) { return value.is_number(); }},
    {"integer", "a whole number of at most 64 bits", isInt64},
    {"string", "text in quotes", [](const Json& value) { return value.is_string(); }},
    {"array", "a list in [ ]", [](const Json& value) { return value.is_array(); }},
    {"object", "an object in { }", [](const Json& value) { return value.is_object(); }},
    {"boolean", "true or false", [](const Json& value) { return value.is_boolean(); }},
    {"null", "null", [](const Json& value) { return value.is_null(); }},
}};

unsigned typeBits(const Json& keywords) {
  unsigned bits = 0;
  // A lone value iterates as a list of one.
  for (const Json& keyword : keywords) {
    bits |= 1U << (std::ranges::find(kTypes, keyword.get<std::string>(), &Type::keyword) - kTypes.begin());
  }
  return bits;
}

/// Levenshtein's distance, ignoring the case of `typed`.
std::size_t editDistance(std::string_view typed, std::string_view known) {
  std::vector<std::size_t> row(known.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (std::tolower(letter) == known[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  typed = typed.substr(0, kLongestWord);
  const auto distance = [typed](const std::string& word) {
    // As "longitude" holds "lon", and "cone_angle" holds "angle".
    const bool oneHoldsTheOther = std::min(typed.size(), word.size()) >= 3 &&
                                  (typed.starts_with(word) || word.find(typed) != word.npos);
    return std::min(editDistance(typed, word), oneHoldsTheOther ? 2 : kLongestWord);
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, typed.size() / 3)) {
    return fmt::format("Did you mean \"{}\"?", nearest);
  }
  return fmt::format("Use one of: {}.", fmt::join(known, ", "));
}

std::string span(std::size_t least, std::size_t most) {
  return least == most ? fmt::format("{}", least) : fmt::format("{} to {}", least, most);
}

}  // namespace

std::string KeyPath::text() const {
  if (parent_ == nullptr) return "";
  const std::string before = parent_->text();
  if (index_) return fmt::format("{}[{}]", before, *index_);
  return fmt::format("{}{}{}", before, before.empty() ? "" : ".", key_.substr(0, kLongestWord));
}

void KeyPath::refuse(std::string cause, std::string remedy) const {
  throw badInput({*file_, text(), std::move(cause), std::move(remedy)});
}

#ifdef __EMSCRIPTEN__
// A browser has regular expressions already, and the standard library's would add to every download.
struct Schema::Pattern {
  std::string expression;

  bool isIn(const std::string& text) const {
    return EM_ASM_INT({ return new RegExp(UTF8ToString($0)).test(UTF8ToString($1)); }, expression.c_str(),
                      text.c_str());
  }
};
#else
struct Schema::Pattern {
  std::regex expression;

  [[nodiscard]] bool isIn(const std::string& text) const { return std::regex_search(text, expression); }
};
#endif

void Schema::add(const Json& keywords, const Json& document) {
  if (keywords.contains("$ref")) {
    add(document.at(Json::json_pointer(keywords["$ref"].get<std::string>().substr(1))), document);
  }
  for (const auto& member : keywords.items()) addKeyword(member.key(), member.value(), document);
}

void Schema::addKeyword(const std::string& keyword, const Json& argument, const Json& document) {
  if (keyword == "type") {
    types_ = typeBits(argument);
  } else if (keyword == "enum") {
    choices_.assign(argument.begin(), argument.end());
  } else if (keyword == "minimum" || keyword == "exclusiveMinimum") {
    minimum_ = argument;
    minimumIsExcluded_ = keyword != "minimum";
  } else if (keyword == "maximum") {
    maximum_ = argument;
  } else if (keyword == "minLength") {
    minLength_ = argument;
  } else if (keyword == "maxLength") {
    maxLength_ = argument;
  } else if (keyword == "pattern") {
    pattern_ = std::make_shared<Pattern>(Pattern{decltype(Pattern::expression)(argument.get<std::string>())});
  } else if (keyword == "minItems") {
    minItems_ = argument;
  } else if (keyword == "maxItems") {
    maxItems_ = argument;
  } else if (keyword == "prefixItems") {
    for (const Json& item : argument) prefixItems_.emplace_back().add(item, document);
  } else if (keyword == "items") {
    items_.resize(1);
    items_[0].add(argument, document);
  } else if (keyword == "properties") {
    for (const auto& member : argument.items()) properties_[member.key()].add(member.value(), document);
  } else if (keyword == "additionalProperties" || keyword == "unevaluatedProperties") {
    closed_ = !argument.get<bool>();
  } else if (keyword == "required") {
    argument.get_to(required_);
  } else if (keyword == "anyOf") {
    for (const Json& set : argument) anyRequired_.push_back(set.at("required"));
  } else if (keyword == "dependentSchemas") {
    for (const auto& member : argument.items())
      mostKeysWith_[member.key()] = member.value().at("maxProperties");
  } else if (keyword == "errorMessage") {
    errorMessage_ = argument;
  } else if (keyword == "examples") {
    example_.clear();
    for (const Json& example : argument)
      example_ += (example_.empty() ? "Write it like " : " or ") + example.dump();
    example_ += '.';
  } else if (!keyword.starts_with('$') && keyword != "title" && keyword != "description" &&
             keyword != "default") {
    throw failure({"", keyword, "The schema uses a keyword that is not checked."});
  }
}

void Schema::check(const Json& value, const KeyPath& path, std::string_view example) const {
  if (!example_.empty()) example = example_;
  checkType(value, path, example);
  if (!choices_.empty()) checkChoice(value, path);
  if (value.is_number()) checkNumber(value, path);
  if (value.is_string()) checkText(value, path, example);
  if (value.is_array()) checkList(value, path, example);
  if (value.is_object()) checkObject(value, path, example);
}

void Schema::checkType(const Json& value, const KeyPath& path, std::string_view example) const {
  const auto allowed = [this](const Type& type) { return (types_ >> (&type - kTypes.data()) & 1U) != 0; };
  if (std::ranges::any_of(kTypes, [&](const Type& type) { return allowed(type) && type.holds(value); }))
    return;
  std::vector<std::string_view> nouns;
  for (const Type& type : kTypes) {
    if (allowed(type)) nouns.push_back(type.noun);
  }
  path.refuse(fmt::format("{} is not {}.", quote(value), fmt::join(nouns, " or ")), std::string(example));
}

void Schema::checkChoice(const Json& value, const KeyPath& path) const {
  if (std::ranges::find(choices_, value) != choices_.end()) return;
  const auto word = [](const Json& choice) {
    return choice.is_string() ? choice.get<std::string>() : quote(choice);
  };
  std::vector<std::string> words;
  std::ranges::transform(choices_, std::back_inserter(words), word);
  path.refuse(
      fmt::format("{} is not a choice here.", quote(value)),
      choices_.size() == 1 ? fmt::format("Use {}.", quote(choices_[0])) : suggestion(word(value), words));
}

void Schema::checkNumber(const Json& value, const KeyPath& path) const {
  const double number = value.get<double>();
  if ((minimumIsExcluded_ ? number > minimum_ : number >= minimum_) && number <= maximum_) return;
  const char* fault = !std::isfinite(number)        ? "not a finite number"
                      : number < 0 && minimum_ >= 0 ? "negative"
                                                    : "out of range";
  path.refuse(fmt::format("{} is {}.", quote(value), fault),
              minimumIsExcluded_ ? fmt::format("Use a number above {:g}, up to {:g}.", minimum_, maximum_)
                                 : fmt::format("Use a number from {:g} to {:g}.", minimum_, maximum_));
}

void Schema::checkText(const Json& value, const KeyPath& path, std::string_view example) const {
  const auto& text = value.get_ref<const std::string&>();
  const std::size_t length = std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
  if (length < minLength_ || length > maxLength_) {
    path.refuse(fmt::format("The text has {} characters.", length),
                fmt::format("Use {}.", span(minLength_, maxLength_)));
  }
  // A path would end there, and so name another file.
  if (text.find('\0') != text.npos) path.refuse("The text has a zero character.", "Remove it.");
  // The matcher recurses on each character.
  if (pattern_ && (text.size() > kLongestWord || !pattern_->isIn(text))) {
    path.refuse(fmt::format("{} cannot be read. {}", quote(value), errorMessage_), std::string(example));
  }
}

void Schema::checkLength(std::size_t length, const KeyPath& path, std::string_view example) const {
  if (length >= minItems_ && length <= maxItems_) return;
  path.refuse(fmt::format("The list's length is {}, not {}.", length, span(minItems_, maxItems_)),
              length > maxItems_ && minItems_ < maxItems_ ? "Shorten it." : std::string(example));
}

void Schema::checkList(const Json& value, const KeyPath& path, std::string_view example) const {
  checkLength(value.size(), path, example);
  for (std::size_t i = 0; i < value.size(); ++i) {
    (i < prefixItems_.size() ? prefixItems_[i] : items()).check(value[i], {path, i}, example);
  }
}

void Schema::checkObject(const Json& value, const KeyPath& path, std::string_view example) const {
  for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
    const KeyPath memberPath(path, key);
    if (const auto property = properties_.find(key); property != properties_.end()) {
      property->second.check(member, memberPath, example);
    } else if (closed_) {
      std::vector<std::string> known;
      for (const auto& entry : properties_) known.push_back(entry.first);
      memberPath.refuse(fmt::format("The key {} is unknown.", quote(key)), suggestion(key, known));
    }
  }
  const auto has = [&value](const std::string& key) { return value.contains(key); };
  if (const auto missing = std::ranges::find_if_not(required_, has); missing != required_.end()) {
    path.refuse(fmt::format("The key \"{}\" is missing.", *missing), properties_.at(*missing).example_.empty()
                                                                         ? std::string(example)
                                                                         : properties_.at(*missing).example_);
  }
  const auto hasAll = [&](const std::vector<std::string>& keys) { return std::ranges::all_of(keys, has); };
  const auto crowded = [&](const auto& limit) { return has(limit.first) && value.size() > limit.second; };
  if ((!anyRequired_.empty() && std::ranges::none_of(anyRequired_, hasAll)) ||
      std::ranges::any_of(mostKeysWith_, crowded)) {
    path.refuse(errorMessage_, std::string(example));
  }
}

}  // namespace lapilli
