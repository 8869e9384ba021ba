#include "particle_csv.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace lapilli::cli {
namespace {

constexpr std::size_t kBlockBytes = 256 << 10;
constexpr std::size_t kLongestNumber = 32;
constexpr std::size_t kColumns = 13;

/// Quoted as RFC 4180 asks, and marked as text where a spreadsheet would see a formula.
std::string textField(std::string text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos)
    text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == text.npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// A comma, then a number to fixed decimals. Going through an integer is several times faster than formatting
/// the double.
template <int Decimals>
char* appendFixed(char* out, double value) {
  constexpr std::int64_t kUnit = [] {
    std::int64_t unit = 1;
    for (int i = 0; i < Decimals; ++i) unit *= 10;
    return unit;
  }();
  *out++ = ',';
  const double scaled = std::abs(value) * kUnit + 0.5;
  if (!(scaled < 0x1p62)) return std::to_chars(out, out + kLongestNumber - 1, value).ptr;
  const auto units = static_cast<std::int64_t>(scaled);
  if (value < 0 && units != 0) *out++ = '-';
  char* point = std::to_chars(out, out + kLongestNumber, units / kUnit).ptr;
  // The leading 1 keeps the fraction's zeros, and becomes the point.
  out = std::to_chars(point, point + kLongestNumber, kUnit + units % kUnit).ptr;
  *point = '.';
  return out;
}

char* appendEnu(char* out, const Enu& vector) {
  for (const double part : {vector.east, vector.north, vector.up}) out = appendFixed<4>(out, part);
  return out;
}

}  // namespace

std::string_view nameOf(Contact contact) {
  return std::array{"flying", "sliding", "resting"}[static_cast<std::size_t>(contact)];
}

ParticleCsv::ParticleCsv(const Scene& scene, const EnuFrame& frame, Write write)
    : frame_(frame), write_(std::move(write)) {
  std::size_t longestName = 0;
  for (const Emitter& emitter : scene.emitters) {
    longestName = std::max(longestName, names_.emplace_back(textField(emitter.name) + ',').size());
  }
  buffer_.resize(kBlockBytes + longestName + kColumns * kLongestNumber);
  write_("emitter,id,east,north,up,v_east,v_north,v_up,age,state,lon,lat,height\n");
}

void ParticleCsv::add(std::span<const Particle> particles) {
  char* const start = buffer_.data();
  char* out = start;
  for (const Particle& particle : particles) {
    out = std::ranges::copy(names_[particle.emitter], out).out;
    out = std::to_chars(out, out + kLongestNumber, particle.id).ptr;
    out = appendEnu(out, particle.position);
    out = appendEnu(out, particle.velocity);
    out = appendFixed<6>(out, particle.age);
    *out++ = ',';
    out = std::ranges::copy(nameOf(particle.contact), out).out;
    const Geodetic place = frame_.toGeodetic(particle.position);
    out = appendFixed<10>(out, place.lon);
    out = appendFixed<10>(out, place.lat);
    out = appendFixed<4>(out, place.height);
    *out++ = '\n';
    if (out >= start + kBlockBytes) write_({start, std::exchange(out, start)});
  }
  write_({start, out});
}

}  // namespace lapilli::cli
