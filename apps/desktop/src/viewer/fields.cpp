#include "viewer/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "scene/scene_json.hpp"

namespace lapilli::desktop {
namespace {

using Type = Json::value_t;

/// Holds the names of the definitions that a field was laid out from.
constexpr const char* kDefinitions = "$definitions";

/// The keys that lead to the middle of a distribution or a curve, the most telling first.
constexpr std::array kMiddleKeys{"scale", "mean", "median", "normal", "lognormal", "weibull", "over_life"};

const Json& part(const Json& field, const std::string& keyword) {
  static const Json nothing = Json::object();
  const auto found = field.find(keyword);
  return found != field.end() ? *found : nothing;
}

void layOver(Json& field, const Json& keywords, const Json& document) {
  if (!field.is_object()) field = Json::object();
  if (const Json& reference = part(keywords, "$ref"); reference.is_string()) {
    const Json::json_pointer pointer(reference.get<std::string>().substr(1));
    layOver(field, document.at(pointer), document);
    field[kDefinitions][pointer.back()] = true;
  }
  for (const auto& [keyword, argument] : keywords.items()) {
    if (keyword == "properties") {
      for (const auto& [key, inner] : argument.items()) layOver(field[keyword][key], inner, document);
    } else if (keyword == "prefixItems") {
      for (std::size_t i = 0; i < argument.size(); ++i) layOver(field[keyword][i], argument[i], document);
    } else if (keyword == "items") {
      layOver(field[keyword], argument, document);
    } else if (!keyword.starts_with('$')) {
      field[keyword] = argument;
    }
  }
}

bool isA(const Json& field, const char* definition) { return part(field, kDefinitions).contains(definition); }

bool allows(const Json& field, const char* type) {
  // A single value iterates as itself.
  const Json& types = part(field, "type");
  return std::find(types.begin(), types.end(), type) != types.end();
}

Keys requiredOf(const Json& field) { return field.value("required", Keys()); }

Json numberNear(const Json& field, double wanted) {
  double number = std::clamp(wanted, field.value("minimum", -1e300), field.value("maximum", 1e300));
  if (const double bound = field.value("exclusiveMinimum", -1e300); number <= bound)
    number = std::min(bound + 1, field.value("maximum", 1e300));
  return isWhole(field) ? Json(std::llround(number)) : Json(number);
}

/// The number or the colour that best stands for a value of any form.
Json typicalOf(const Json& value) {
  if (value.is_primitive()) return value;
  if (value.is_array() && value.size() == 2 && value[0].is_number() && value[1].is_number())
    return (value[0].get<double>() + value[1].get<double>()) / 2;
  if (value.is_array()) return !value.empty() && value[0].size() == 2 ? value[0][1] : Json();
  for (const char* key : kMiddleKeys) {
    if (value.contains(key)) return typicalOf(value[key]);
  }
  return {};
}

/// Moves a sample's middle to `typical`, where its form has one.
void centreOn(const Json& field, Json& sample, const Json& typical) {
  if (sample.is_number() && typical.is_number()) sample = numberNear(field, typical);
  if (sample.is_string() && typical.is_string() && isColor(field)) sample = typical;
  if (sample.is_array() && isRange(field)) {
    for (std::size_t i = 0; i < sample.size(); ++i) centreOn(fieldOfItem(field, i), sample[i], typical);
  }
  if (sample.is_array() && isA(field, "curve")) {
    for (Json& key : sample) centreOn(fieldOfItem(fieldOfItem(field, 0), 1), key[1], typical);
  }
  if (!sample.is_object() || typical == 0) return;
  for (const char* key : kMiddleKeys) {
    if (!sample.contains(key)) continue;
    sample.erase("max");
    return centreOn(fieldOfKey(field, key), sample[key], typical);
  }
}

Json madeUp(const Json& field, const Form& form) {
  Json sample(form.type);
  if (field.contains("enum")) return field["enum"][0];
  if (sample.is_number()) return numberNear(field, 1);
  for (std::size_t i = 0; sample.is_array() && i < field.value("minItems", 1U); ++i)
    sample.push_back(sampleOf(fieldOfItem(field, i)));
  for (const Keys& keys : {requiredOf(field), form.keys}) {
    for (const std::string& key : sample.is_object() ? keys : Keys())
      sample[key] = sampleOf(fieldOfKey(field, key));
  }
  return sample;
}

std::vector<Form> formsOfType(const Json& field, const std::string& type) {
  if (type == "null") return {{"Not set", Type::null, {}, true}};
  if (type == "boolean") return {{"On or off", Type::boolean}};
  if (type == "string" && part(field, "default").is_string() && field.contains("pattern") && !isColor(field))
    return {{labelOf(field["default"].get<std::string>()), Type::string, {}, true}};
  if (type == "string")
    return {{isColor(field) ? "One colour" : isA(field, "path") ? "File" : "Text", Type::string}};
  if (type == "array") return {{isRange(field) ? "Range" : "List", Type::array}};
  if (type != "object") return {{"Number", Type::number_float}};
  if (!field.contains("anyOf")) {
    const Keys required = requiredOf(field);
    return {{required.size() == 1 ? labelOf(required[0]) : "Settings", Type::object}};
  }
  std::vector<Form> forms;
  for (const Json& alternative : field["anyOf"]) {
    const Keys keys = requiredOf(alternative);
    forms.push_back({labelOf(fmt::format("{}", fmt::join(keys, ", "))), Type::object, keys});
  }
  return forms;
}

Keys neededKeys(const Json& field, const Json& object) {
  Keys keys = requiredOf(field);
  for (const Json& alternative : part(field, "anyOf")) {
    const Keys more = requiredOf(alternative);
    if (!std::ranges::all_of(more, [&](const std::string& key) { return object.contains(key); })) continue;
    keys.insert(keys.end(), more.begin(), more.end());
    break;
  }
  return keys;
}

bool couldGain(const Json& field, const Json& object, const std::string& key) {
  for (const auto& [other, rule] : part(field, "dependentSchemas").items()) {
    if ((other == key || object.contains(other)) && object.size() >= rule.value("maxProperties", SIZE_MAX))
      return false;
  }
  return true;
}

}  // namespace

const Json& sceneField() {
  static const Json field = [] {
    const Json document = embeddedJson("scene.schema.json");
    Json laidOut;
    layOver(laidOut, document, document);
    return laidOut;
  }();
  return field;
}

const Json& emitterField() { return fieldOfItem(fieldOfKey(sceneField(), "emitters"), 0); }

const Json& fieldOfKey(const Json& field, const std::string& key) {
  return part(part(field, "properties"), key);
}

const Json& fieldOfItem(const Json& field, std::size_t index) {
  const Json& leading = part(field, "prefixItems");
  return index < leading.size() ? leading[index] : part(field, "items");
}

bool isColor(const Json& field) { return isA(field, "hex"); }

bool isRange(const Json& field) { return part(field, "maxItems") == 2 && allows(field, "number"); }

bool isWhole(const Json& field) { return allows(field, "integer"); }

bool isAngleOnEarth(const Json& field) { return isA(field, "lon") || isA(field, "lat"); }

bool isTuple(const Json& field, const Json& value) {
  constexpr std::size_t kMostSideBySide = 4;
  return value.is_array() && !value.empty() && value.size() <= kMostSideBySide &&
         field.value("maxItems", SIZE_MAX) <= kMostSideBySide &&
         std::ranges::all_of(value, [](const Json& item) { return item.is_primitive(); });
}

std::string labelOf(std::string_view key) {
  if (key == "enu") return "Local";
  std::string label(key);
  std::ranges::replace(label, '_', ' ');
  if (!label.empty()) label[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(label[0])));
  return label;
}

bool Form::holds(const Json& value) const {
  if (value.is_number()) return type == Type::number_float;
  return value.type() == type &&
         std::ranges::all_of(keys, [&](const std::string& key) { return value.contains(key); });
}

std::vector<Form> formsOf(const Json& field) {
  Json types = field.value("type", Json(field.contains("enum") ? field["enum"][0].type_name() : "number"));
  std::vector<Form> forms;
  for (const Json& type : types) std::ranges::move(formsOfType(field, type), std::back_inserter(forms));
  return forms;
}

std::string summaryOf(const Json& field, const Json& value) {
  if (value.is_array()) return value.size() == 1 ? "1 item" : fmt::format("{} items", value.size());
  if (value.contains("lon") && value.contains("lat"))
    return fmt::format("{:.5f}, {:.5f}", value["lon"].get<double>(), value["lat"].get<double>());
  std::string summary;
  for (const std::string& key : keysOf(field, value)) {
    if (value.contains(key)) summary += (summary.empty() ? "" : ", ") + key;
  }
  return labelOf(summary);
}

Json sampleOf(const Json& field, const Form& form, const Json& previous) {
  Json given = field.value("examples", Json::array());
  if (field.contains("default")) given.insert(given.begin(), field["default"]);
  const auto found =
      std::find_if(given.begin(), given.end(), [&](const Json& value) { return form.holds(value); });
  Json sample = found != given.end() ? *found : madeUp(field, form);
  if (field.contains("enum")) return sample;
  if (sample.is_number()) sample = numberNear(field, sample);
  centreOn(field, sample, typicalOf(previous));
  return sample;
}

Json sampleOf(const Json& field) { return sampleOf(field, formsOf(field).front()); }

std::vector<std::string> keysOf(const Json& field, const Json& object) {
  Keys keys;
  for (const auto& item : part(field, "properties").items()) {
    if (object.contains(item.key()) || couldGain(field, object, item.key())) keys.push_back(item.key());
  }
  std::vector<std::pair<std::size_t, std::string>> ranked;
  const Keys needed = neededKeys(field, object);
  for (std::string& key : keys) {
    const std::size_t rank = std::ranges::find(sceneKeyOrder(), key) - sceneKeyOrder().begin();
    ranked.emplace_back(rank + (lists(needed, key) ? 0 : sceneKeyOrder().size() + 1), std::move(key));
  }
  std::ranges::sort(ranked);
  std::ranges::transform(ranked, keys.begin(), [](auto& entry) { return std::move(entry.second); });
  return keys;
}

bool needsKey(const Json& field, const Json& object, const std::string& key) {
  return lists(neededKeys(field, object), key);
}

void forEachPath(const Json& field, Json& value, const std::function<void(Json&)>& visit) {
  if (value.is_string() && isA(field, "path")) visit(value);
  for (std::size_t i = 0; value.is_array() && i < value.size(); ++i)
    forEachPath(fieldOfItem(field, i), value[i], visit);
  if (!value.is_object()) return;
  for (const auto& item : value.items()) forEachPath(fieldOfKey(field, item.key()), item.value(), visit);
}

}  // namespace lapilli::desktop
