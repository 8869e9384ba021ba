#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "scene/json_text.hpp"

// Tables of keys and members, from which structs are both read and written.
namespace lapilli {

/// How one type reads and writes. Plain numbers, text and flags need no help.
template <class Value>
struct Codec {
  static Value decode(const Json& json) { return json.get<Value>(); }
  static Json encode(const Value& value) { return value; }
};

template <class Value>
struct Codec<std::optional<Value>> {
  static Value decode(const Json& json) { return Codec<Value>::decode(json); }
  static Json encode(const std::optional<Value>& value) { return Codec<Value>::encode(*value); }
};

template <class Item>
struct Codec<std::vector<Item>> {
  /// Where the schema allows it, one item stands for a list of one.
  static std::vector<Item> decode(const Json& json) {
    if (!json.is_array()) return {Codec<Item>::decode(json)};
    std::vector<Item> items;
    items.reserve(json.size());
    for (const Json& item : json) items.push_back(Codec<Item>::decode(item));
    return items;
  }
  static Json encode(const std::vector<Item>& items) {
    Json json = Json::array();
    for (const Item& item : items) json.push_back(Codec<Item>::encode(item));
    return json;
  }
};

/// A value for which null stands for none.
template <class Value>
struct OrNull {
  static std::optional<Value> decode(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional(Codec<Value>::decode(json));
  }
  static Json encode(const std::optional<Value>& value) {
    return value ? Codec<Value>::encode(*value) : Json();
  }
};

template <class Item>
struct OneOrMany : Codec<std::vector<Item>> {
  static Json encode(const std::vector<Item>& items) {
    return items.size() == 1 ? Codec<Item>::encode(items[0]) : Codec<std::vector<Item>>::encode(items);
  }
};

/// An enumeration whose values go in the order of `Names`.
template <class Enum, const auto& Names>
struct Named {
  static Enum decode(const Json& json) {
    return static_cast<Enum>(std::ranges::find(Names, json.get<std::string>()) - Names.begin());
  }
  static Json encode(Enum value) { return Names.at(static_cast<std::size_t>(value)); }
};

/// One key of a JSON object, and the member that holds it.
template <class Struct>
struct Field {
  std::string_view key;
  void (*read)(const Json&, Struct&);
  Json (*write)(const Struct&);
  bool (*same)(const Struct&, const Struct&);
};

template <class Struct, class Value>
Struct structOf(Value Struct::*);
template <class Struct, class Value>
Value valueOf(Value Struct::*);

template <auto Member, class MemberCodec = Codec<decltype(valueOf(Member))>>
constexpr auto field(std::string_view key) {
  using Struct = decltype(structOf(Member));
  return Field<Struct>{key, [](const Json& json, Struct& into) { into.*Member = MemberCodec::decode(json); },
                       [](const Struct& from) { return MemberCodec::encode(from.*Member); },
                       [](const Struct& a, const Struct& b) { return a.*Member == b.*Member; }};
}

template <class Struct, std::size_t Count>
void readFields(const std::array<Field<Struct>, Count>& fields, const Json& json, Struct& into) {
  for (const Field<Struct>& entry : fields) {
    if (const auto member = json.find(entry.key); member != json.end()) entry.read(*member, into);
  }
}

template <class Struct, std::size_t Count>
Struct structFrom(const std::array<Field<Struct>, Count>& fields, const Json& json) {
  Struct value;
  readFields(fields, json, value);
  return value;
}

/// Adds to `json` the fields in which `from` differs from `before`.
template <class Struct, std::size_t Count>
Json writeFields(const std::array<Field<Struct>, Count>& fields, Json json, const Struct& from,
                 const Struct& before = {}) {
  for (const Field<Struct>& entry : fields) {
    if (!entry.same(from, before)) json[entry.key] = entry.write(from);
  }
  return json;
}

}  // namespace lapilli
