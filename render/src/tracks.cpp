#include <algorithm>
#include <cmath>
#include <lapilli/core/cost.hpp>
#include <lapilli/core/history.hpp>
#include <lapilli/render/survey.hpp>
#include <map>
#include <set>

namespace lapilli {
namespace {

constexpr double kPointSeconds = 0.1;
constexpr double kMostPoints = 2000;
constexpr std::int64_t kWidestStride = 1 << 26;

/// The scene times at which a particle is looked at. Multiples of 0.1 s let tracks share them.
std::vector<double> timesOf(const Fate& fate, double delay, double longestLife, double until) {
  const double end = std::min(until, fate.birth + longestLife);
  const double stride = std::max(std::ceil((end - fate.birth) / kPointSeconds / kMostPoints), 1.0);
  const double interval = stride * kPointSeconds;
  std::vector<double> times{std::min(fate.birth + delay, end)};
  for (auto number = static_cast<std::int64_t>(fate.birth / interval + 1.01);
       number * interval < end - interval / 100; ++number)
    times.push_back(static_cast<double>(number) * interval);
  if (end > times.back()) times.push_back(end);
  return times;
}

/// Of points in one place, the first and the last are enough.
void addPoint(Track& track, Track::Point point) {
  const std::size_t size = track.points.size();
  if (size >= 2 && track.points[size - 1].position == point.position &&
      track.points[size - 2].position == point.position)
    track.points.pop_back();
  track.points.push_back(point);
}

void addImpact(Track& track, const Impact& impact) {
  std::erase_if(track.points,
                [&](const Track::Point& point) { return std::abs(point.time - impact.time) < 1e-4; });
  track.points.insert(std::ranges::upper_bound(track.points, impact.time, {}, &Track::Point::time),
                      {impact.time, impact.position});
}

}  // namespace

std::vector<Track> sampleTracks(const Scene& scene, const Terrain& terrain, GlLoader loader,
                                const OverlayOptions& options, double until, int count) {
  const std::int64_t born =
      Survey(scene, terrain, loader, {.backend = options.backend}).count(until, Survey::Scope::kAll);
  const auto stride =
      static_cast<int>(std::clamp<std::int64_t>((born + count - 1) / count, 1, kWidestStride));
  OverlayOptions sample{.backend = options.backend, .threads = options.threads, .shard = {0, stride}};
  Survey survey(scene, terrain, loader, sample);
  sample.backend = survey.backend();
  std::vector<Fate> fates;
  survey.run(until, Survey::Scope::kImpacts, [&](std::span<const Fate> batch) {
    std::ranges::copy_if(batch, std::back_inserter(fates), [&](const Fate& fate) {
      return fate.id % options.shard.count == options.shard.index;
    });
  });

  std::vector<Track> tracks;
  std::map<std::pair<int, std::int64_t>, std::pair<std::size_t, std::vector<double>>> wanted;
  std::set<double> times;
  // A child's birth is known to a float's precision, so it may not be there at that very time.
  const double delay = longestChain(scene) > 0 ? 1e-5 : 0;
  for (const Fate& fate : fates) {
    std::vector<double> own = timesOf(fate, delay, longestLifetime(scene.emitters[fate.emitter]), until);
    times.insert(own.begin(), own.end());
    wanted[{fate.emitter, fate.id}] = {tracks.size(), std::move(own)};
    tracks.push_back({fate.emitter, fate.id});
  }
  Overlay overlay(scene, terrain, sample.backend == Backend::kCpu ? nullptr : loader, sample);
  for (const double time : times) {
    overlay.particlesAt(time, [&](std::span<const Particle> batch) {
      for (const Particle& particle : batch) {
        const auto found = wanted.find({particle.emitter, particle.id});
        if (found != wanted.end() && std::ranges::binary_search(found->second.second, time))
          addPoint(tracks[found->second.first], {time, particle.position});
      }
    });
  }
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    if (const std::optional<Impact>& impact = fates[i].impact) addImpact(tracks[i], *impact);
  }
  return tracks;
}

}  // namespace lapilli
