#pragma once

#include <concepts>
#include <map>

#include "particles/pool.hpp"

namespace lapilli::particles {

template <std::integral Whole>
[[nodiscard]] Whole divideUp(Whole value, std::type_identity_t<Whole> divisor) {
  return (value + divisor - 1) / divisor;
}

using engine::Births;
using engine::Launcher;
using engine::uint;
using engine::View;

#include "shaders/compute_jobs.glsl"

/// How a stretch is to be drawn. See `Job`.
struct Showing {
  View view{};
  uint look = 0;
  int canvas = 0;
  uint stride = 1;
};

/// Steps of any number of spans, and their showing, gathered for one dispatch.
class JobList {
 public:
  JobList();

  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] std::int64_t particleSteps() const { return particleSteps_; }
  [[nodiscard]] std::size_t bytes() const {
    return passCount_ * sizeof(Pass) + entries_.size() * sizeof(Job);
  }

  /// False if one of them has the slots of a job and another launcher, so that it needs another dispatch.
  [[nodiscard]] bool takes(std::span<const Stretch> stretches) const;

  void addStep(std::span<const Stretch> stretches, float duration);
  void addShowing(const Stretch& stretch, const Showing& showing);

  /// False if a particle is stepped in one job and shown in another, so that the steps must go first.
  [[nodiscard]] bool fusable() const { return fusable_; }

  void clearSteps();
  void clear();

  /// Runs the program in use.
  void dispatch(GLuint program, int task);

 private:
  /// What a particle's job is known by, all its life.
  struct Key {
    std::size_t ring;
    std::int64_t run;
    std::int64_t toIndex;  ///< From a slot. It changes with each lap of the ring.
    const engine::Style* style;
    int part = 0;  ///< Tells apart showings that would share a job.

    auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  struct Entry {
    Job job{};
    engine::Interval indices;
    std::vector<Pass> passes;
  };

  [[nodiscard]] static Key keyOf(const Stretch& stretch);
  Entry& entryOf(const Key& key, const Stretch& stretch);

  std::map<Key, Entry> entries_;
  bool fusable_ = true;
  int steps_ = 0;
  std::int64_t particleSteps_ = 0;
  std::size_t passCount_ = 0;
  gl::Buffer jobBuffer_;
  gl::Buffer passBuffer_;
  gl::Buffer launcherBuffer_;
};

/// Fills a storage buffer anew, without waiting for what still reads the old contents, and binds it.
template <class Record>
void uploadStorage(GLuint slot, GLuint buffer, std::vector<Record>& records) {
  // A block must have something behind it, even if nothing reads it.
  if (records.empty()) records.emplace_back();
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer);
  glBufferData(GL_SHADER_STORAGE_BUFFER, static_cast<GLsizeiptr>(records.size() * sizeof(Record)),
               records.data(), GL_DYNAMIC_DRAW);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, slot, buffer);
}

}  // namespace lapilli::particles
