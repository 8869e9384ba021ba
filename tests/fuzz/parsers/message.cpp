#include "fuzzer.hpp"
#include "messages.hpp"

using namespace lapilli;
using namespace lapilli::service;

void tryInput(std::string_view input) {
  try {
    const auto message = parseClientMessage(input);
    const auto* frame = std::get_if<HostFrame>(&message);
    require(frame == nullptr || (frame->width > 0 && frame->width <= kMaxPictureSide));
  } catch (const Error& error) {
    require(!errorMessage({.detail = error.what()}, idOfMessage(input)).empty());
  }
}
