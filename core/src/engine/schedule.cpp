#include "engine/schedule.hpp"

#include <cmath>

namespace lapilli::engine {
namespace {

// Stands for "without end", with room to add to it.
constexpr double kEndlessCount = 0x1p61;

std::int64_t toCount(double value) {
  return static_cast<std::int64_t>(std::clamp(value, 0.0, kEndlessCount));
}

/// How many of start, start + spacing, ... lie before `end`.
std::int64_t birthsBefore(double end, double start, double spacing) {
  return toCount(end == kNever ? kEndlessCount : std::ceil((end - timeTolerance(end) - start) / spacing));
}

}  // namespace

const EmitterSettings& settingsOf(const Emitter& emitter, int index) {
  return index == 0 ? emitter.settings : emitter.revisions[index - 1].settings;
}

std::int64_t BirthRun::bornBy(double time) const {
  const double elapsed = time + timeTolerance(time) - start;
  if (elapsed < 0) return ids.begin;
  return spacing == 0 ? ids.end : ids.begin + std::min(toCount(elapsed / spacing) + 1, ids.size());
}

Interval BirthRun::aliveAt(double time) const {
  if (time + timeTolerance(time) >= clearedAt) return {};
  return {bornBy(time - longestLife), bornBy(time)};
}

Schedule::Schedule(const Emitter& emitter)
    : firstId_(emitter.forgotten.births), owed_(emitter.forgotten.owed) {
  std::vector<Burst> bursts = emitter.bursts;
  std::ranges::stable_sort(bursts, {}, &Burst::time);
  std::span<const Burst> pending = bursts;

  std::size_t cleared = 0;
  const int revisions = static_cast<int>(emitter.revisions.size());
  for (int revision = 0; revision <= revisions; ++revision) {
    const EmitterSettings& settings = settingsOf(emitter, revision);
    const double from = revision == 0 ? 0 : emitter.revisions[revision - 1].time;
    const double until = revision == revisions ? kNever : emitter.revisions[revision].time;
    if (revision > 0 && emitter.revisions[revision - 1].clear) {
      for (; cleared < runs_.size(); ++cleared) runs_[cleared].clearedAt = from;
    }

    const double start = std::max(from, settings.start);
    const double stop = std::min(until, settings.stop);
    if (settings.rate > 0 && start < stop) {
      const double spacing = std::min(1 / settings.rate, 1e30);
      const double first = start + owed_ * spacing;
      const std::int64_t total = birthsBefore(stop, first, spacing);
      for (std::int64_t done = 0; done < total;) {
        const double next = first + static_cast<double>(done) * spacing;
        addBursts(pending, std::min(until, next + 2 * timeTolerance(next)), revision);
        const std::int64_t reached =
            pending.empty() ? total
                            : std::clamp(birthsBefore(pending.front().time, first, spacing), done + 1, total);
        add(next, spacing, reached - done, revision);
        done = reached;
      }
      owed_ = std::clamp(owed_ + static_cast<double>(total) - (stop - start) * settings.rate, 0.0, 1.0);
    }
    addBursts(pending, until, revision);
  }
  for (BirthRun& run : runs_) {
    run.longestLife = settingsOf(emitter, run.revision).lifetime.high;
    longestLife_ = std::max(longestLife_, run.longestLife);
  }
}

void Schedule::addBursts(std::span<const Burst>& pending, double before, int revision) {
  for (; !pending.empty() && pending.front().time < before; pending = pending.subspan(1)) {
    add(pending.front().time, 0, pending.front().count, revision);
  }
}

void Schedule::add(double start, double spacing, std::int64_t count, int revision) {
  if (count <= 0) return;
  const std::int64_t first = endId();
  if (!runs_.empty()) start = std::max(start, runs_.back().start);
  const std::int64_t end = std::min(first + count, 2 * toCount(kEndlessCount));
  runs_.push_back({.ids = {first, end}, .start = start, .spacing = spacing, .revision = revision});
}

std::int64_t Schedule::bornBy(double time) const {
  const auto after = std::ranges::upper_bound(runs_, time + timeTolerance(time), {}, &BirthRun::start);
  return after == runs_.begin() ? firstId_ : std::prev(after)->bornBy(time);
}

Interval Schedule::aliveAt(double time) const { return {bornBy(time - longestLife_), bornBy(time)}; }

std::span<const BirthRun> Schedule::runsOf(Interval ids) const {
  if (ids.empty()) return {};
  const auto first =
      std::ranges::partition_point(runs_, [&](const BirthRun& run) { return run.ids.end <= ids.begin; });
  const auto last =
      std::ranges::partition_point(runs_, [&](const BirthRun& run) { return run.ids.begin < ids.end; });
  return {first, last};
}

// The count in a sliding window is greatest when one of its ends lies at an end of a run.
std::int64_t Schedule::mostAlive(double grace) const {
  const double window = longestLife_ + grace;
  std::int64_t most = 0;
  for (const BirthRun& run : runs_) {
    const bool endless = run.ids.size() >= toCount(kEndlessCount) / 2;
    for (const double edge : {run.start, endless ? run.start : run.birthOf(run.ids.end - 1)}) {
      most = std::max(
          {most, bornBy(edge) - bornBy(edge - window), bornBy(edge + window) - bornBy(edge - grace)});
    }
  }
  // Rounding to whole births can add one at either end.
  return most == 0 ? 0 : most + 2;
}

}  // namespace lapilli::engine
