#pragma once

#include <cstdint>
#include <cstdlib>
#include <lapilli/core/error.hpp>
#include <string_view>

/// Each fuzzer defines this. It may throw `lapilli::Error`, and nothing else.
void tryInput(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

extern "C" [[gnu::used]] inline int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tryInput({reinterpret_cast<const char*>(data), size});
  } catch (const lapilli::Error& error) {
    require(error.kind() == lapilli::Error::Kind::kBadInput);
  }
  return 0;
}
