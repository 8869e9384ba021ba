#pragma once

#include "engine/shadows.hpp"

namespace lapilli::particles {

/// Calls `visit(emitter's number, span, view, stride)` for the round particles that a frame draws.
void forEachRoundSpan(const engine::Plan& plan, engine::Instant instant, const engine::HostView& host,
                      const engine::Shadows& shadows, const auto& visit) {
  plan.forEachSpanAt(instant, [&](std::size_t number, const engine::Span& span) {
    const int stride = host.strideOf(number);
    if (stride == 0 || !span.style->round) return;
    engine::View view = viewOf(host, shadows, plan.emitters()[number].anchor(), instant.sinceStep);
    view.thinning *= static_cast<float>(stride);
    visit(number, span, view, stride);
  });
}

}  // namespace lapilli::particles
