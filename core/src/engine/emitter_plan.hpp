#pragma once

#include <lapilli/core/particle.hpp>
#include <map>

#include "engine/schedule.hpp"
#include "engine/style.hpp"

namespace lapilli::engine {

/// Rings hold whole groups of this many slots, the widest that the CPU steps at once.
inline constexpr int kGroupSlots = 16;

/// Particles with one style and one run of births: the unit of work of every pass.
struct Span {
  const Style* style = nullptr;
  BirthRun run;  ///< In a lineage, that of the first ancestors.
  Interval indices;
  Births births{};
  uint firstBehind = 0;

  /// How many ids an index lies behind the newest.
  [[nodiscard]] uint behindAt(std::int64_t index) const {
    return firstBehind - static_cast<uint>(index - indices.begin) * style->launcher.idStride;
  }

  [[nodiscard]] Span part(Interval kept) const {
    kept = kept.within(indices);
    return {style, run, kept, births, behindAt(kept.begin)};
  }
};

/// The seconds that a pass covers, and the time that its particles must live to see, to matter.
struct Window {
  double from = 0;
  double to = 0;
  double aliveAt = 0;
  bool storedOnly = false;  ///< Leaves out particles that have no state.
};

/// The particles that an emitter bears itself, or a *lineage*: those that it gets through one chain of
/// impacts.
///
/// A particle's index counts this shard's ids; its slot is `index % capacity`. A lineage has slots for all
/// the children that its first ancestors may come to have, from the birth of those ancestors on. The scene
/// must outlive it.
class EmitterPlan {
 public:
  EmitterPlan(const Scene& scene, int indexInScene, const Terrain& terrain, Shard shard, Tables& tables);

  /// The lineage of `count` children for each contact of `parent`.
  EmitterPlan(const Scene& scene, int indexInScene, const EmitterPlan& parent, int count,
              const Terrain& terrain, Tables& tables);

  [[nodiscard]] const Emitter& source() const { return *chain_.back(); }
  [[nodiscard]] int indexInScene() const { return indexInScene_; }

  /// Its emitter's name, and then what tells its lineage from others.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  [[nodiscard]] int generation() const { return static_cast<int>(chain_.size()) - 1; }

  /// Of this shard. It is 0 only if there are never any.
  [[nodiscard]] std::int64_t mostAlive() const { return mostAlive_; }
  [[nodiscard]] std::int64_t capacity() const { return stateless_ ? 0 : mostAlive_; }

  /// Whether all of its particles follow from their ids alone, so that it has no slots.
  [[nodiscard]] bool stateless() const { return stateless_; }

  [[nodiscard]] vec3 anchor() const { return styles_.front().launcher.anchor; }
  [[nodiscard]] std::span<const Style> styles() const { return styles_; }
  [[nodiscard]] const EmitterSettings& settingsFor(const Style& style) const {
    return settingsOf(source(), style.revision);
  }

  /// The given particles of all its bursts.
  [[nodiscard]] const GivenBurst& given() const { return allGiven_; }

  /// Keeps its ids apart from those of the plans of its emitter that come before it.
  void setRank(int rank);

  [[nodiscard]] std::int64_t idOf(std::int64_t index) const { return numberOf(index) + firstId_; }

  /// In a lineage, when the first ancestor is born.
  [[nodiscard]] double birthOf(const Span& span, std::int64_t index) const {
    return span.run.birthOf(brood_ == 1 ? numberOf(index) : numberOf(index) / brood_);
  }

  /// When a clearing or the quota ends a particle that is born at `birth`, or `kNever`.
  [[nodiscard]] double cutShortAt(const Span& span, std::int64_t index, double birth) const;

  /// From the oldest index that may be alive at `time` to the newest.
  [[nodiscard]] Interval aliveAt(double time) const;

  /// The same for one run.
  [[nodiscard]] Interval aliveAt(double time, const BirthRun& run) const;

  /// Those that may be alive, if they have slots.
  [[nodiscard]] Interval storedAt(double time) const { return stateless_ ? Interval() : aliveAt(time); }

  /// Every index that is born by `time`.
  [[nodiscard]] Interval bornBy(double time) const { return {aliveAt(-1).end, aliveAt(time).end}; }

  /// When the first of `indices` is born.
  [[nodiscard]] double firstBirthOf(Interval indices) const;

  /// Appends the spans of those `indices` that are born by the window's end.
  void addSpans(Interval indices, const Window& window, std::vector<Span>& spans) const;

  /// Whether the particles that are alive at `time` in `other`, an earlier plan, are the same in this.
  [[nodiscard]] bool agreesUntil(const EmitterPlan& other, double time) const;

 private:
  /// What all the lineages of an emitter share with it.
  struct Root {
    Schedule schedule;
    std::map<int, uint> given;  ///< By burst.
  };

  /// The first ancestors that are born from a time on have one style, or no such children.
  struct Era {
    double from;
    std::optional<std::size_t> style;
  };

  struct Clearing {
    double time;
    int generation;
  };

  [[nodiscard]] std::int64_t numberOf(std::int64_t index) const {
    return index * shard_.count + shard_.index;
  }

  /// Of the descendants of some first ancestors.
  [[nodiscard]] Interval indicesOf(Interval ids) const;
  [[nodiscard]] std::vector<Era>::const_iterator eraAt(double time) const;
  void addStyle(const Scene& scene, const Terrain& terrain, int revision, const Birthplace& birthplace,
                vec3 anchor, Tables& tables);
  void setRoom(const Scene& scene, double mostAlive);
  void addSpan(const Style& style, const BirthRun& run, Interval ids, Interval indices, const Window& window,
               std::vector<Span>& spans) const;
  void noteEndings(const BirthRun& run, std::int64_t born, const Window& window, Births& births) const;

  std::vector<const Emitter*> chain_;  ///< From the first ancestor's emitter to its own.
  int indexInScene_;
  std::string identity_;
  Shard shard_;
  std::shared_ptr<const Root> root_;
  std::vector<Style> styles_;
  std::vector<Era> eras_;
  std::vector<Clearing> clearings_;  ///< By time.
  GivenBurst allGiven_;
  std::int64_t brood_ = 1;  ///< Its particles for each first ancestor.
  double longestLife_ = 0;  ///< From the first ancestor's birth.
  std::int64_t firstId_ = 0;
  std::int64_t mostAlive_ = 0;
  bool stateless_ = false;
};

}  // namespace lapilli::engine
