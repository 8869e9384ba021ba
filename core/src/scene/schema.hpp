#pragma once

#include <map>
#include <memory>
#include <optional>

#include "scene/json_text.hpp"

namespace lapilli {

/// A place in a JSON file, as a chain on the stack, so that it costs nothing until a message needs it.
class KeyPath {
 public:
  explicit KeyPath(const std::string& file) : file_(&file) {}
  KeyPath(const KeyPath& parent, std::string_view key) : file_(parent.file_), parent_(&parent), key_(key) {}
  KeyPath(const KeyPath& parent, std::size_t index) : file_(parent.file_), parent_(&parent), index_(index) {}

  /// Throws bad input at this place.
  [[noreturn]] void refuse(std::string cause, std::string remedy) const;

 private:
  [[nodiscard]] std::string text() const;

  const std::string* file_;
  const KeyPath* parent_ = nullptr;
  std::string_view key_;
  std::optional<std::size_t> index_;
};

/// The part of JSON Schema that data/ uses, checked with messages for people.
///
/// Keywords beside a `$ref` are laid over what it refers to, so they may only tighten it. `anyOf` may hold
/// only `required`, and `dependentSchemas` only `maxProperties`. Two keywords shape the messages:
/// `examples`; and `errorMessage`, for those two and for `pattern`.
class Schema {
 public:
  Schema() = default;
  explicit Schema(const Json& document) { add(document, document); }

  /// Throws at the first fault.
  void check(const Json& value, const KeyPath& path) const { check(value, path, {}); }

  /// Throws unless a list may have that many items.
  void checkLength(std::size_t length, const KeyPath& path, std::string_view example = {}) const;

  [[nodiscard]] const Schema& property(const std::string& key) const { return properties_.at(key); }
  [[nodiscard]] const Schema* findProperty(const std::string& key) const {
    return properties_.contains(key) ? &property(key) : nullptr;
  }
  [[nodiscard]] const Schema& items() const { return items_.at(0); }

 private:
  struct Pattern;

  void add(const Json& keywords, const Json& document);
  void addKeyword(const std::string& keyword, const Json& argument, const Json& document);

  /// `example` is the remedy of the nearest enclosing schema that has one.
  void check(const Json& value, const KeyPath& path, std::string_view example) const;
  void checkType(const Json& value, const KeyPath& path, std::string_view example) const;
  void checkChoice(const Json& value, const KeyPath& path) const;
  void checkNumber(const Json& value, const KeyPath& path) const;
  void checkText(const Json& value, const KeyPath& path, std::string_view example) const;
  void checkList(const Json& value, const KeyPath& path, std::string_view example) const;
  void checkObject(const Json& value, const KeyPath& path, std::string_view example) const;

  unsigned types_ = ~0U;  ///< A bit for each entry of `kTypes`.
  std::vector<Json> choices_;
  double minimum_ = std::numeric_limits<double>::lowest();
  double maximum_ = std::numeric_limits<double>::max();
  bool minimumIsExcluded_ = false;
  std::size_t minLength_ = 0;
  std::size_t maxLength_ = SIZE_MAX;
  std::shared_ptr<const Pattern> pattern_;
  std::size_t minItems_ = 0;
  std::size_t maxItems_ = SIZE_MAX;
  std::vector<Schema> prefixItems_;
  std::vector<Schema> items_;  ///< One or none.
  std::map<std::string, Schema> properties_;
  bool closed_ = false;
  std::vector<std::string> required_;
  std::vector<std::vector<std::string>> anyRequired_;
  std::map<std::string, std::size_t> mostKeysWith_;
  std::string errorMessage_;
  std::string example_;
};

}  // namespace lapilli
