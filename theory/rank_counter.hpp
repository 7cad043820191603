#pragma once

#include <cstdint>
#include <vector>

namespace genbound {

/// Counts items by their rank, from 0. Both operations take O(log ranks): it is a Fenwick tree.
class RankCounter {
 public:
  explicit RankCounter(std::size_t ranks) : nodes_(ranks + 1) {}

  void add(std::size_t rank, std::uint32_t items) {
    for (std::size_t node = rank + 1; node < nodes_.size(); node += node & -node) {
      nodes_[node] += items;
    }
  }
  std::uint32_t below(std::size_t rank) const {
    std::uint32_t items = 0;
    for (std::size_t node = rank; node > 0; node &= node - 1) items += nodes_[node];
    return items;
  }

 private:
  std::vector<std::uint32_t> nodes_;
};

}  // namespace genbound
