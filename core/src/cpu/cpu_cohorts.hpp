#pragma once

#include "engine/cohort.hpp"
#include "engine/workers.hpp"

namespace lapilli::cpu {

/// A cohort's state fills the first level of a core's cache.
inline constexpr int kCohortSlots = 1024;

/// Runs cohorts on every worker, and hands their fates to `sink` in order.
void runCohorts(const engine::Plan& plan, const engine::Cohorts& cohorts, double time, bool withImpacts,
                const engine::Workers& workers, const FateSink& sink);

}  // namespace lapilli::cpu
