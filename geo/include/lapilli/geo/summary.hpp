#pragma once

#include <lapilli/core/fate.hpp>
#include <string>

namespace lapilli {

/// A sum in 128-bit fixed point, so that it does not depend on the order of its terms or on how they are
/// split.
class ExactSum {
 public:
  /// The bits, as three whole numbers that doubles hold exactly.
  using Limbs = std::array<double, 3>;

  ExactSum() = default;
  explicit ExactSum(const Limbs& limbs);

  /// `term` is not negative, and is cut to a multiple of 2^-60. Throws if the sum passes 2^68.
  void add(double term);
  void add(const ExactSum& other);

  [[nodiscard]] double value() const;
  [[nodiscard]] Limbs limbs() const;

 private:
  __extension__ using Units = unsigned __int128;
  Units units_ = 0;
};

/// The impacts within one polygon.
struct ZoneTally {
  std::string name;
  std::int64_t hits = 0;
  ExactSum energy;  ///< Joules.
  double greatestEnergy = 0;
};

/// What has become of every particle that is born by `time`.
struct Summary {
  double time = 0;
  std::int64_t born = 0;
  std::array<std::int64_t, kStateNames.size()> byState{};
  bool pastIsKnown = true;  ///< If not, the long dead were not run, and `kEnded` and `kLost` are incomplete.
  std::optional<std::int64_t> impacts;
  std::vector<ZoneTally> zones;

  /// Adds another shard of the same run.
  void add(const Summary& other);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;
};

}  // namespace lapilli
