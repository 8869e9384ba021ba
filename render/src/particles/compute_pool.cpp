#include "particles/compute_pool.hpp"

#include <bit>

#include "gl/state_guard.hpp"
#include "particles/splat_source.hpp"

namespace lapilli::particles {

using namespace engine;

namespace {

static_assert(kGroupSlots == 16, "As in shaders/state.glsl");

/// Some drivers count a buffer's bytes in 31 bits.
constexpr std::int64_t kMostPageBytes = 1 << 30;

// The limits of one dispatch. A desktop resets a GPU that works on one for a few seconds, and llvmpipe leaves
// all loops after 65,535 turns, of which a step may take `kMaxRounds`.
constexpr std::int64_t kMostParticleSteps = 1 << 26;
constexpr int kMostSteps = 256;
constexpr int kMostSoftwareSteps = 7;
constexpr std::size_t kMostJobBytes = 1 << 23;

std::int64_t pageSlotsOn(const gl::Capabilities& can) {
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::min(can.maxStorageBytes, kMostPageBytes))) /
      sizeof(Stored));
}

}  // namespace

bool ComputePool::runsOn(const gl::Capabilities& capabilities) {
  return capabilities.storageBlocks > kFirstPageSlot;
}

std::int64_t ComputePool::mostSlots(const gl::Capabilities& capabilities) {
  return pageSlotsOn(capabilities) *
         (std::min(capabilities.storageBlocks, gl::StateGuard::kStorageSlots) - kFirstPageSlot);
}

ComputePool::ComputePool(KernelInputs& inputs, SlotLayout layout)
    : Pool(inputs, std::move(layout)),
      pageSlots_(pageSlotsOn(inputs.capabilities())),
      placeholder_(gl::makeStorage(sizeof(Appearance) + sizeof(Canvases))) {
  for (std::int64_t left = std::max<std::int64_t>(layout_.slots(), kGroupSlots); left > 0; left -= pageSlots_)
    pages_.push_back(gl::makeStorage(std::min(left, pageSlots_) * sizeof(Stored)));
  inputs.requirePages(static_cast<int>(pages_.size()), pageSlots_);
}

void ComputePool::bind() const {
  // Programs are built for the most pages that any pool has had.
  for (int page = 0; page < inputs_.pages(); ++page) {
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kFirstPageSlot + page,
                     page < std::ssize(pages_) ? pages_[page] : placeholder_);
  }
}

// A driver may round the step differently in another program. So where there is splatting, the program that
// draws also takes the steps of a seek, and a picture does not depend on how its time was reached.
GLuint ComputePool::use(const Plan& plan) {
  gl::ProgramSource source{.defines = definesOf(plan), .compute = stepFiles("compute_inputs.glsl", {})};
  source.compute.insert(std::ranges::find(source.compute, "compute_inputs.glsl"), "compute_jobs.glsl");
  if (inputs_.splats()) addSplatting(plan, source);
  source.compute.emplace_back("step.comp.glsl");
  bind();
  for (const GLuint slot : {kLooksSlot, kSumsSlot})
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, slot, placeholder_);
  glBindBufferBase(GL_UNIFORM_BUFFER, kAppearanceSlot, placeholder_);
  return inputs_.use(plan, source);
}

void ComputePool::advance(const Plan& plan, float duration, std::span<Stretch> stretches) {
  if (jobs_.steps() >= (inputs_.capabilities().software ? kMostSoftwareSteps : kMostSteps) ||
      jobs_.particleSteps() >= kMostParticleSteps || jobs_.bytes() >= kMostJobBytes ||
      !jobs_.takes(stretches)) {
    flush();
    glFlush();
  }
  jobs_.addStep(stretches, duration);
  waitingPlan_ = &plan;
}

void ComputePool::flush() {
  if (jobs_.steps() > 0) jobs_.dispatch(use(*waitingPlan_), kStepTask);
  jobs_.clear();
}

const ParticleState& ComputePool::state() {
  flush();
  return *this;
}

std::vector<ComputePool::Piece> ComputePool::piecesOf(std::size_t ring, Interval indices) const {
  std::vector<Piece> pieces;
  if (indices.empty() || layout_.capacityOf(ring) == 0) return pieces;
  const Interval whole{indices.begin / kGroupSlots * kGroupSlots,
                       (indices.end + kGroupSlots - 1) / kGroupSlots * kGroupSlots};
  layout_.forEachStretch(ring, whole, [&](std::int64_t index, Interval slots) {
    for (std::int64_t slot = slots.begin; slot < slots.end;) {
      const std::int64_t count = std::min(slots.end - slot, pageSlots_ - slot % pageSlots_);
      pieces.push_back({pages_[slot / pageSlots_], bytesOf(slot % pageSlots_), bytesOf(count),
                        index + slot - slots.begin});
      slot += count;
    }
  });
  return pieces;
}

// The step is taken in place, and the slots are then put back.
void ComputePool::advanceCopy(const Plan& plan, float duration, std::span<Stretch> stretches,
                              std::size_t ring, Interval indices, std::span<Stored> particles) {
  flush();
  const std::vector<Piece> pieces = piecesOf(ring, indices);
  std::vector<gl::Buffer> kept;
  for (const Piece& piece : pieces) {
    kept.push_back(gl::makeBuffer(GL_COPY_WRITE_BUFFER, piece.bytes, nullptr, GL_STREAM_COPY));
    gl::copyBuffer(piece.page, piece.firstByte, kept.back(), 0, piece.bytes);
  }
  advance(plan, duration, stretches);
  read(ring, indices, particles);
  for (std::size_t i = 0; i < pieces.size(); ++i)
    gl::copyBuffer(kept[i], 0, pieces[i].page, pieces[i].firstByte, pieces[i].bytes);
}

void ComputePool::read(std::size_t ring, Interval indices, std::span<Stored> particles) {
  flush();
  std::vector<vec4> words;
  for (const Piece& piece : piecesOf(ring, indices)) {
    words.resize(piece.bytes / sizeof(vec4));
    download_.start(piece.page, piece.firstByte, piece.bytes);
    download_.take(std::as_writable_bytes(std::span(words)));
    const Interval part = indices.within({piece.firstIndex, piece.firstIndex + std::ssize(words) / 2});
    for (std::int64_t index = part.begin; index < part.end; ++index) {
      const std::int64_t slot = index - piece.firstIndex;
      const std::int64_t word = slot + slot / kGroupSlots * kGroupSlots;
      particles[index - indices.begin] = storedOf(words[word], words[word + kGroupSlots]);
    }
  }
}

void ComputePool::copy(Pool& other, std::size_t otherRing, std::size_t ring, Interval indices) {
  for (const Piece& from : dynamic_cast<ComputePool&>(other).piecesOf(otherRing, indices)) {
    const auto count = static_cast<std::int64_t>(from.bytes / sizeof(Stored));
    for (const Piece& to : piecesOf(ring, {from.firstIndex, from.firstIndex + count})) {
      gl::copyBuffer(from.page, from.firstByte + (to.firstIndex - from.firstIndex) * sizeof(Stored), to.page,
                     to.firstByte, to.bytes);
    }
  }
}

}  // namespace lapilli::particles
