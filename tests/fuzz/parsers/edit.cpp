#include <array>
#include <lapilli/core/scene_file.hpp>

#include "edits.hpp"
#include "fuzzer.hpp"

using namespace lapilli;
using namespace lapilli::service;

// The first byte chooses the edit, and the rest is its body.
void tryInput(std::string_view input) {
  constexpr std::array kEdits{putEmitter, patchEmitter, addBurst, startEmitter, stopEmitter, clearEmitter};
  if (input.empty()) return;
  const EmitterSettings settings{.position = AboveGround{15, 37, 0}, .rate = 10, .start = 2, .stop = 50};
  Scene scene{.emitters = {{"vent", settings, {{1, 5}}, {{20, {.position = Enu{}}}}}}};
  kEdits[static_cast<unsigned char>(input[0]) % kEdits.size()](scene, "vent", input.substr(1), 10);
  std::ignore = formatScene(scene, "");
}
