#include "results/part.hpp"

#include <fmt/format.h>

#include <lapilli/core/error.hpp>

#include "json_text.hpp"

namespace lapilli::geo {

std::string PartRecord::text() const {
  Json zones = Json::array();
  for (const ZoneTally& zone : summary.zones)
    zones.push_back({zone.name, zone.hits, zone.energy.limbs(), zone.greatestEnergy});
  const Json json{{"shard", {shard.index, shard.count}},
                  {"run", Json::object_t(run.begin(), run.end())},
                  {"holds", heading.listing != nullptr ? heading.listing->name : "deposit"},
                  {"content", content},
                  {"emitters", heading.emitters},
                  {"epoch", heading.epoch},
                  {"until", heading.until},
                  {"born", summary.born},
                  {"by_state", summary.byState},
                  {"past_is_known", summary.pastIsKnown},
                  {"impacts", summary.impacts.value_or(-1)},
                  {"zones", zones}};
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

PartRecord PartRecord::parse(const std::string& text, const std::filesystem::path& part) {
  const auto damaged = [&] {
    return badInput({part.string(), "", "Its record as a shard is damaged.", "Run its shard again."});
  };
  try {
    const Json json = Json::parse(text);
    PartRecord record{
        .shard = {json.at("shard").at(0), json.at("shard").at(1)},
        .heading = {nullptr, json.at("emitters"), json.at("epoch"), json.at("until")},
        .content = json.at("content"),
        .summary = {json.at("until"), json.at("born"), json.at("by_state"), json.at("past_is_known")}};
    if (record.shard.index < 0 || record.shard.index >= record.shard.count) throw damaged();
    for (const auto& aspect : json.at("run").items()) record.run.emplace_back(aspect.key(), aspect.value());
    for (const Listing* listing : {&kParticles, &kImpacts, &kRests, &kTracks}) {
      if (json.at("holds").get<std::string>() == listing->name) record.heading.listing = listing;
    }
    if (json.at("impacts") >= 0) record.summary.impacts = json.at("impacts").get<std::int64_t>();
    for (const Json& zone : json.at("zones"))
      record.summary.zones.push_back(
          {zone.at(0), zone.at(1), ExactSum(zone.at(2).get<ExactSum::Limbs>()), zone.at(3)});
    return record;
  } catch (const Json::exception&) {
    throw damaged();
  }
}

}  // namespace lapilli::geo
