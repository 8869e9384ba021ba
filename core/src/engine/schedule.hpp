#pragma once

#include <algorithm>
#include <cstdint>
#include <lapilli/core/scene.hpp>
#include <span>
#include <vector>

namespace lapilli::engine {

/// A half-open range of ids or of indices.
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] std::int64_t size() const { return empty() ? 0 : end - begin; }
  [[nodiscard]] Interval within(Interval other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

/// Consecutive ids born at an even pace under one revision. A burst is a run with no spacing.
struct BirthRun {
  Interval ids;
  double start = 0;    ///< When the first is born.
  double spacing = 0;  ///< Seconds.
  double longestLife = 0;
  double clearedAt = kNever;
  int revision = 0;  ///< 0 is the emitter's own settings.

  [[nodiscard]] double birthOf(std::int64_t id) const {
    return start + static_cast<double>(id - ids.begin) * spacing;
  }

  /// One past the last id that is born at or before `time`.
  [[nodiscard]] std::int64_t bornBy(double time) const;

  /// The ids that are born, not cleared, and younger than the longest life.
  [[nodiscard]] Interval aliveAt(double time) const;
};

/// When each of an emitter's particles is born, in closed form for any time.
class Schedule {
 public:
  explicit Schedule(const Emitter& emitter);

  /// From the oldest id that may be alive at `time` to the newest.
  [[nodiscard]] Interval aliveAt(double time) const;

  /// The runs that hold any of `ids`.
  [[nodiscard]] std::span<const BirthRun> runsOf(Interval ids) const;

  /// The most ids that are in use at once, if the dead linger for `grace` seconds.
  [[nodiscard]] std::int64_t mostAlive(double grace) const;

  /// One past the last id ever born.
  [[nodiscard]] std::int64_t endId() const { return runs_.empty() ? firstId_ : runs_.back().ids.end; }

  /// The share of a birth that is still to be made up at the end. It carries over a change of rate, or
  /// frequent edits to a slow emitter would speed it up.
  [[nodiscard]] double owed() const { return owed_; }

 private:
  [[nodiscard]] std::int64_t bornBy(double time) const;
  void addBursts(std::span<const Burst>& pending, double before, int revision);
  void add(double start, double spacing, std::int64_t count, int revision);

  std::int64_t firstId_;
  double owed_;
  std::vector<BirthRun> runs_;
  double longestLife_ = 0;
};

/// The settings of revision `index`, where 0 is the emitter's own.
[[nodiscard]] const EmitterSettings& settingsOf(const Emitter& emitter, int index);

/// Times closer than this are the same instant, so that 3 x 0.1 s is not before 0.3 s.
[[nodiscard]] inline double timeTolerance(double time) { return 1e-10 + 2e-15 * std::max(time, 0.0); }

}  // namespace lapilli::engine
