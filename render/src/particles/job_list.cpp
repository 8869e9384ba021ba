#include "particles/job_list.hpp"

#include <cstring>

namespace lapilli::particles {

using engine::Interval;

namespace {

/// Every driver takes 65,535 workgroups along each axis.
constexpr std::int64_t kMostGroupsAcross = 65535;

Pass passOf(const Stretch& stretch, float duration) {
  return {stretch.births, static_cast<uint>(stretch.slots.begin), static_cast<uint>(stretch.slots.size()),
          stretch.firstBehind, duration};
}

}  // namespace

JobList::JobList()
    : jobBuffer_(gl::makeBuffer(GL_SHADER_STORAGE_BUFFER, sizeof(Job), nullptr, GL_DYNAMIC_DRAW)),
      passBuffer_(gl::makeBuffer(GL_SHADER_STORAGE_BUFFER, sizeof(Pass), nullptr, GL_DYNAMIC_DRAW)),
      launcherBuffer_(gl::makeBuffer(GL_UNIFORM_BUFFER, sizeof(Launcher), nullptr, GL_DYNAMIC_DRAW)) {}

JobList::Key JobList::keyOf(const Stretch& stretch) {
  return {stretch.ring, stretch.run, stretch.firstIndex - stretch.slots.begin, stretch.style};
}

bool JobList::takes(std::span<const Stretch> stretches) const {
  return std::ranges::all_of(stretches, [&](const Stretch& stretch) {
    const auto found = entries_.find(keyOf(stretch));
    // There is no padding, and a false difference only costs time.
    return found == entries_.end() ||
           // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
           std::memcmp(&found->second.job.launcher, &stretch.launcher, sizeof(Launcher)) == 0;
  });
}

JobList::Entry& JobList::entryOf(const Key& key, const Stretch& stretch) {
  const Interval indices{stretch.firstIndex, stretch.firstIndex + stretch.slots.size()};
  Entry& entry = entries_[key];
  if (entry.indices.empty()) entry = {{.launcher = stretch.launcher}, indices};
  entry.indices = {std::min(entry.indices.begin, indices.begin), std::max(entry.indices.end, indices.end)};
  return entry;
}

void JobList::addStep(std::span<const Stretch> stretches, float duration) {
  for (const Stretch& stretch : stretches) {
    entryOf(keyOf(stretch), stretch).passes.push_back(passOf(stretch, duration));
    particleSteps_ += stretch.slots.size();
  }
  passCount_ += stretches.size();
  ++steps_;
}

void JobList::addShowing(const Stretch& stretch, const Showing& showing) {
  Key key = keyOf(stretch);
  for (; entries_.contains(key) && entries_[key].job.shown.count > 0; ++key.part) fusable_ = steps_ == 0;
  Job& job = entryOf(key, stretch).job;
  job.shown = passOf(stretch, 0);
  job.view = showing.view;
  job.look = showing.look;
  job.canvas = showing.canvas;
  job.stride = showing.stride;
}

void JobList::clearSteps() {
  std::erase_if(entries_, [](const auto& entry) { return entry.second.job.shown.count == 0; });
  for (auto& entry : entries_) entry.second.passes.clear();
  fusable_ = true;
  steps_ = 0;
  particleSteps_ = 0;
  passCount_ = 0;
}

void JobList::clear() {
  entries_.clear();
  clearSteps();
}

// Workgroups go by the particles' indices and not by their slots, so that the sample is the same however the
// pool came to be laid out.
void JobList::dispatch(GLuint program, int task) {
  const std::int64_t share = task == kSampleTask ? kSampledShare : 1;
  std::vector<Job> jobs;
  std::vector<Pass> passes;
  std::int64_t groups = 0;
  for (const auto& [key, entry] : entries_) {
    if (task == kSampleTask && entry.job.shown.count == 0) continue;
    const auto phase = static_cast<std::int64_t>(key.ring) % share;
    const std::int64_t first = divideUp(entry.indices.begin / kGroupSize + phase, share) * share - phase;
    const std::int64_t count = divideUp(divideUp(entry.indices.end, kGroupSize) - first, share);
    if (count <= 0) continue;
    Job& job = jobs.emplace_back(entry.job);
    job.firstGroup = static_cast<uint>(groups);
    job.toIndex = static_cast<uint>(key.toIndex);
    job.firstSlot = static_cast<uint>(first * kGroupSize) - job.toIndex;
    job.firstPass = static_cast<uint>(passes.size());
    passes.insert(passes.end(), entry.passes.begin(), entry.passes.end());
    job.endPass = static_cast<uint>(passes.size());
    groups += count;
  }
  if (groups == 0) return;

  glBindBuffer(GL_UNIFORM_BUFFER, launcherBuffer_);
  glBufferData(GL_UNIFORM_BUFFER, sizeof(Launcher), &jobs.front().launcher, GL_DYNAMIC_DRAW);
  glBindBufferBase(GL_UNIFORM_BUFFER, kSpanSlot, launcherBuffer_);
  uploadStorage(0, jobBuffer_, jobs);
  uploadStorage(1, passBuffer_, passes);
  gl::setUniform(program, "jobCount", static_cast<unsigned>(jobs.size()));
  gl::setUniform(program, "task", task);
  // Draws that read the last state must end before it is written over.
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
  const std::int64_t rows = divideUp(groups, kMostGroupsAcross);
  glDispatchCompute(static_cast<GLuint>(divideUp(groups, rows)), static_cast<GLuint>(rows), 1);
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

}  // namespace lapilli::particles
