#include "engine/emitter_plan.hpp"

#include <fmt/format.h>

#include <glm/geometric.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/history.hpp>

#include "engine/appearance.hpp"
#include "engine/lineage.hpp"
#include "engine/surroundings.hpp"

namespace lapilli::engine {
namespace {

// The kernel counts the ids between two living particles in 31 bits.
constexpr std::int64_t kMostAlive = (std::int64_t{1} << 31) - 64;

constexpr std::int64_t kIdsPerRank = 100'000'000'000'000;

std::string keyOfRevision(int emitter, int revision) {
  return revision == 0 ? fmt::format("emitters[{}]", emitter)
                       : fmt::format("emitters[{}].revisions[{}]", emitter, revision - 1);
}

/// A closed form needs one gravity and one wind, so they are those at the vent.
void makeAnalytic(Launcher& launcher, const EmitterSettings& settings, const Scene& scene,
                  const Terrain& terrain) {
  const glm::dvec3 vent(launcher.anchor + launcher.vent);
  const EastNorth radii = terrain.frame().curvatureRadii();
  const double altitude = terrain.frame().toGeodetic({vent.x, vent.y, vent.z}).height -
                          terrain.layers().front().geoidHeight().value_or(0);
  launcher.analytic = 1;
  launcher.weight = glm::normalize(glm::dvec3(vent.x / radii.east, vent.y / radii.north, 1)) *
                    -(scene.gravity * settings.gravityScale);
  launcher.wind = windAt(scene, altitude);
}

/// Whether the events that have happened by `time` are the same.
template <class Event>
bool sameUntil(const std::vector<Event>& ours, const std::vector<Event>& theirs, double time) {
  const auto hasHappened = [&](const Event& event) { return event.time <= time + 2 * timeTolerance(time); };
  for (auto one = ours.begin(), other = theirs.begin();; ++one, ++other) {
    one = std::find_if(one, ours.end(), hasHappened);
    other = std::find_if(other, theirs.end(), hasHappened);
    if (one == ours.end() || other == theirs.end()) return one == ours.end() && other == theirs.end();
    if (*one != *other) return false;
  }
}

bool agree(const Emitter& ours, const Emitter& theirs, double time) {
  return ours.settings == theirs.settings && ours.forgotten == theirs.forgotten &&
         sameUntil(ours.bursts, theirs.bursts, time) && sameUntil(ours.revisions, theirs.revisions, time);
}

}  // namespace

EmitterPlan::EmitterPlan(const Scene& scene, int indexInScene, const Terrain& terrain, Shard shard,
                         Tables& tables)
    : chain_{&scene.emitters[indexInScene]},
      indexInScene_(indexInScene),
      identity_(source().name),
      shard_(shard),
      longestLife_(longestLifetime(source())) {
  const BirthplaceWriter writer(terrain, scene.file, tables);
  Birthplace birthplace;
  styles_.reserve(source().revisions.size() + 1);
  for (int revision = 0; revision <= std::ssize(source().revisions); ++revision) {
    const EmitterSettings& settings = settingsOf(source(), revision);
    const std::optional<vec3> first = revision == 0 ? std::nullopt : std::optional(anchor());
    if (revision == 0 || !BirthplaceWriter::alike(settings, settingsOf(source(), revision - 1)))
      birthplace = writer.own(settings, first, keyOfRevision(indexInScene, revision));
    const Enu& vent = birthplace.vent;
    addStyle(scene, terrain, revision, birthplace, first.value_or(vec3(vent.east, vent.north, vent.up)),
             tables);
    eras_.push_back({revision == 0 ? -kNever : source().revisions[revision - 1].time, revision});
    if (revision > 0 && source().revisions[revision - 1].clear) clearings_.push_back({eras_.back().from, 0});
  }

  Root root{Schedule(source())};
  for (int index = 0; index < std::ssize(source().bursts); ++index) {
    const Burst& burst = source().bursts[index];
    if (burst.particles.empty()) continue;
    const GivenBurst given =
        writer.given(burst, anchor(), fmt::format("emitters[{}].bursts[{}]", indexInScene, index));
    root.given[index] = allGiven_.numbers = given.numbers;
    allGiven_.bounds.add(given.bounds);
    allGiven_.speed = std::max(allGiven_.speed, given.speed);
    allGiven_.life = std::max(allGiven_.life, given.life);
    allGiven_.colored |= given.colored;
  }
  root_ = std::make_shared<Root>(std::move(root));
  stateless_ = std::ranges::all_of(styles_, [](const Style& style) { return style.launcher.analytic != 0; });
  // State lags a frame's time by up to a step.
  setRoom(scene, static_cast<double>(root_->schedule.mostAlive(2 * scene.step)));
}

EmitterPlan::EmitterPlan(const Scene& scene, int indexInScene, const EmitterPlan& parent, int count,
                         const Terrain& terrain, Tables& tables)
    : chain_(parent.chain_),
      indexInScene_(indexInScene),
      identity_(
          fmt::format("{}{}{}{}{}", scene.emitters[indexInScene].name, '\0', parent.identity_, '\0', count)),
      shard_(parent.shard_),
      root_(parent.root_),
      clearings_(parent.clearings_),
      brood_(parent.brood_ * count) {
  chain_.push_back(&scene.emitters[indexInScene]);
  longestLife_ = parent.longestLife_ + longestLifetime(source());
  setRoom(scene, static_cast<double>(root_->schedule.mostWithin(longestLife_, 2 * scene.step)) *
                     static_cast<double>(brood_));

  std::vector<double> changes;
  for (const Era& era : parent.eras_) changes.push_back(era.from);
  for (const Revision& revision : source().revisions) {
    changes.push_back(revision.time);
    if (revision.clear) clearings_.push_back({revision.time, generation()});
  }
  std::ranges::sort(changes);
  std::ranges::stable_sort(clearings_, {}, &Clearing::time);

  const BirthplaceWriter writer(terrain, scene.file, tables);
  Birthplace birthplace;
  for (const double time : changes) {
    const std::optional<std::size_t> number = parent.eraAt(time)->style;
    const OnImpact* link = number ? &parent.settingsFor(parent.styles_[*number]).onImpact : nullptr;
    if (link == nullptr || link->emit != source().name || link->count != count) {
      eras_.push_back({time});
      continue;
    }
    const int revision = revisionAt(source(), time);
    const EmitterSettings& settings = settingsOf(source(), revision);
    if (styles_.empty() || !BirthplaceWriter::alike(settings, settingsOf(source(), styles_.back().revision)))
      birthplace = writer.atContact(settings, keyOfRevision(indexInScene, revision));
    eras_.push_back({time, styles_.size()});
    const Style& inherited = parent.styles_[*number];
    birthplace.vent = inherited.birthplace.vent;
    birthplace.route = inherited.birthplace.route;
    addStyle(scene, terrain, revision, birthplace, parent.anchor(), tables);
    descend(styles_.back(), inherited, count, tables);
  }
}

void EmitterPlan::addStyle(const Scene& scene, const Terrain& terrain, int revision,
                           const Birthplace& birthplace, vec3 anchor, Tables& tables) {
  const EmitterSettings& settings = settingsOf(source(), revision);
  const bool first = styles_.empty();
  Style style{launcherOf(settings, birthplace.vent, anchor, tables),
              !first && lookAlike(settingsOf(source(), styles_.back().revision), settings)
                  ? styles_.back().appearance
                  : std::make_shared<Appearance>(appearanceOf(settings, scene.sun, tables)),
              settings.blend, keyBeyondRound(settings) == nullptr};
  style.revision = revision;
  style.birthplace = birthplace;
  style.launcher.key = first ? keyOf(scene.seed, identity_) : styles_.front().launcher.key;
  style.launcher.idStride = shard_.count;
  style.launcher.emission = birthplace.shape;
  if (settings.motion == Motion::kAnalytic) makeAnalytic(style.launcher, settings, scene, terrain);
  styles_.push_back(std::move(style));
}

void EmitterPlan::setRoom(const Scene& scene, double mostAlive) {
  if (std::max(mostAlive, static_cast<double>(brood_)) > kMostAlive) {
    throw badInput({scene.file, fmt::format("emitters[{}]", indexInScene_),
                    fmt::format("Up to {:.0f} particles would be alive at once, and the limit is {}.",
                                std::max(mostAlive, static_cast<double>(brood_)), kMostAlive),
                    generation() == 0 ? "Lower the rate, the bursts or the lifetime."
                                      : "Lower the count on impact, or its parents' numbers or lifetime."});
  }
  // The oldest and the newest never share a group, so threads never do.
  const auto most = static_cast<std::int64_t>(mostAlive);
  mostAlive_ = most == 0 ? 0 : (most / shard_.count / kGroupSlots + 3) * kGroupSlots;
}

void EmitterPlan::setRank(int rank) { firstId_ = rank * kIdsPerRank; }

Interval EmitterPlan::indicesOf(Interval ids) const {
  if (brood_ > 1)
    ids = {std::min(ids.begin, kEndless / brood_) * brood_, std::min(ids.end, kEndless / brood_) * brood_};
  if (shard_.count == 1) return ids;
  const auto firstFrom = [&](std::int64_t id) {
    return (id - shard_.index + shard_.count - 1) / shard_.count;
  };
  return {firstFrom(ids.begin), firstFrom(ids.end)};
}

Interval EmitterPlan::aliveAt(double time) const {
  const Schedule& schedule = root_->schedule;
  return indicesOf(generation() == 0 ? schedule.aliveAt(time)
                                     : Interval{schedule.bornBy(time - longestLife_), schedule.bornBy(time)});
}

Interval EmitterPlan::aliveAt(double time, const BirthRun& run) const {
  return indicesOf(generation() == 0 ? root_->schedule.aliveAt(time, run)
                                     : Interval{run.bornBy(time - longestLife_), run.bornBy(time)});
}

double EmitterPlan::firstBirthOf(Interval indices) const {
  const std::int64_t id = numberOf(indices.begin) / brood_;
  return root_->schedule.runOf(id).birthOf(id);
}

double EmitterPlan::cutShortAt(const Span& span, std::int64_t index, double birth) const {
  if (generation() == 0) return root_->schedule.cutShortAt(numberOf(index), span.run);
  const auto own =
      std::find_if(std::ranges::upper_bound(clearings_, birth, {}, &Clearing::time), clearings_.end(),
                   [&](const Clearing& one) { return one.generation == generation(); });
  return own == clearings_.end() ? kNever : own->time;
}

std::vector<EmitterPlan::Era>::const_iterator EmitterPlan::eraAt(double time) const {
  return std::prev(std::ranges::upper_bound(eras_, time, {}, &Era::from));
}

// Runs are cut further wherever the era or the leg of a path changes.
void EmitterPlan::addSpans(Interval indices, const Window& window, std::vector<Span>& spans) const {
  if (indices.empty()) return;
  const Schedule& schedule = root_->schedule;
  const std::int64_t end = std::min(numberOf(indices.end - 1) / brood_ + 1, schedule.bornBy(window.to));
  BirthRun run;
  for (std::int64_t id = std::max(numberOf(indices.begin) / brood_, schedule.firstId()); id < end;) {
    if (id >= run.ids.end) run = schedule.runOf(id);
    const double birth = run.birthOf(id) + timeTolerance(run.birthOf(id));
    const auto era = generation() == 0 ? eras_.begin() + run.revision : eraAt(birth);
    double until = generation() == 0 || era + 1 == eras_.end() ? kNever : era[1].from;
    const Style* style = era->style ? &styles_[*era->style] : nullptr;
    const Route* route = style != nullptr ? style->birthplace.route.get() : nullptr;
    const std::int64_t leg = route != nullptr ? route->timeline.pieceAt(birth) : 0;
    if (route != nullptr) until = std::min(until, route->timeline.startOf(leg + 1));
    const Interval ids{id, until == kNever ? run.ids.end : std::max(run.bornBy(justBefore(until)), id + 1)};
    id = ids.end;

    const std::size_t before = spans.size();
    if (style != nullptr) addSpan(*style, run, ids, indices, window, spans);
    if (route == nullptr || spans.size() == before) continue;
    Births& births = spans.back().births;
    const double newest = run.birthOf(std::min(run.bornBy(window.to), ids.end) - 1);
    births.leg = route->legOf(leg);
    births.legTime = leg < 0 ? 0 : static_cast<float>(newest - route->timeline.startOf(leg));
  }
}

void EmitterPlan::addSpan(const Style& style, const BirthRun& run, Interval ids, Interval indices,
                          const Window& window, std::vector<Span>& spans) const {
  if (window.storedOnly && generation() == 0 && style.launcher.analytic != 0) return;
  const std::int64_t born = std::min(run.bornBy(window.to), ids.end);
  const Interval wanted =
      indicesOf({ids.begin, born}).within(indices).within({aliveAt(window.aliveAt, run).begin, indices.end});
  if (wanted.empty()) return;
  // Counted from the run's newest, whatever part is asked for, so that every part rounds alike.
  const std::int64_t newest = born * brood_ - 1;
  Births births{
      .newestId = static_cast<uint>(newest),
      .newborn = static_cast<uint>(std::clamp<std::int64_t>(born - run.bornBy(window.from), 0, kMostAlive)),
      .newestAge = static_cast<float>(std::max(window.to - run.birthOf(born - 1), 0.0)),
      .spacing = static_cast<float>(run.spacing),
      .ramp = static_cast<float>(run.ramp),
      .rate = run.ramp == 0 ? 0 : static_cast<float>(run.rateAt(born - 1)),
      .clock = static_cast<uint>(std::llround(window.to * 1024)),
      .given = run.given < 0 ? 0 : root_->given.at(run.given),
      .firstAncestor = static_cast<uint>(born - 1)};
  if (generation() > 0) noteEndings(run, born, window, births);
  spans.push_back({&style, run, wanted, births, static_cast<uint>(newest - numberOf(wanted.begin))});
}

// The schedule cannot leave out ancestors that have ended, since their children may live.
void EmitterPlan::noteEndings(const BirthRun& run, std::int64_t born, const Window& window,
                              Births& births) const {
  const std::int64_t spared = run.quota - (root_->schedule.bornBy(window.to) - born);
  births.withinQuota = static_cast<uint>(std::clamp<std::int64_t>(spared, 0, kMostAlive));
  const auto after = [&](double time) {
    return std::ranges::upper_bound(clearings_, time + timeTolerance(time), {}, &Clearing::time);
  };
  for (const Clearing& clearing : std::span(after(window.from), after(window.to))) {
    births.cleared |= 1U << clearing.generation;
    births.sinceClear = static_cast<float>(std::max(window.to - clearing.time, 0.0));
  }
}

bool EmitterPlan::agreesUntil(const EmitterPlan& other, double time) const {
  if (styles_.front().launcher.key != other.styles_.front().launcher.key) return false;
  return std::ranges::equal(chain_, other.chain_, [&](const auto& ours, const auto& theirs) {
    const double horizon = ours->forgotten.before;
    if (horizon <= theirs->forgotten.before) return agree(*ours, *theirs, time);
    return time - other.longestLife_ > horizon && agree(*ours, forgetBefore(*theirs, horizon), time);
  });
}

}  // namespace lapilli::engine
