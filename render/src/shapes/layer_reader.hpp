#pragma once

#include "cpu/layer_joiner.hpp"
#include "shapes/region.hpp"

namespace lapilli::shapes {

/// Brings what GL drew of one layer to the CPU.
class LayerReader {
 public:
  /// Appends a patch for each part of `region`. They last until the next call.
  void read(GLuint framebuffer, const Region& region, cpu::Patch::Kind kind,
            std::vector<cpu::Patch>& patches);

 private:
  std::vector<float> pixels_;
};

}  // namespace lapilli::shapes
