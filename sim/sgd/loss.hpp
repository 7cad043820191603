#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <variant>

#include "base/elementary.hpp"

/// The loss of a point is φ(r), where r = x·θ − y. Each φ has |φ″| ≤ 1.
namespace genbound::sgd {

struct Squared {
  static double value(double r) { return r * r / 2; }
  static double slope(double r) { return r; }
};

struct Huber {
  double h;
  double value(double r) const { return slope(r) * (r - slope(r) / 2); }
  double slope(double r) const {
    const double floored = r < -h ? -h : r;
    return floored > h ? h : floored;
  }
};

struct Cosine {
  /// 1 − cos r, without cancellation near 0.
  static double value(double r) { return 2 * elementary::sine(r / 2) * elementary::sine(r / 2); }
  static double slope(double r) { return elementary::sine(r); }
};

using Loss = std::variant<Squared, Huber, Cosine>;

inline double phi(const Loss& loss, double r) {
  return std::visit([r](auto kind) { return kind.value(r); }, loss);
}

inline Loss loss_named(std::string_view name, double huber) {
  if (name == "huber") return Huber{huber};
  return name == "cosine" ? Loss(Cosine{}) : Loss(Squared{});
}

}  // namespace genbound::sgd
