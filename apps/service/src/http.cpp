#include "http.hpp"

namespace lapilli::service {

Bytes Bytes::of(std::string text) {
  const auto owner = std::make_shared<const std::string>(std::move(text));
  return {*owner, owner};
}

Response& Response::with(std::string_view name, std::string_view value) {
  headers.append(name).append(": ").append(value).append("\r\n");
  return *this;
}

Refusal::Refusal(int status, Problem problem)
    : Error(status < 500 ? Kind::kBadInput : Kind::kFailure, std::move(problem)), status_(status) {}

}  // namespace lapilli::service
