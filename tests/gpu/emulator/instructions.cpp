// The instructions that a warp executes together, and asynchronous copies, as the PTX ISA defines
// them.

#include <algorithm>
#include <bit>
#include <cstring>

#include "tests/gpu/emulator/block.hpp"
#include "tests/gpu/emulator/machine.hpp"
#include "tests/gpu/emulator/memory.hpp"

namespace genbound::emulator {
namespace {

constexpr std::size_t row_bytes = 16;

void require_full_mask(unsigned mask, Site site) {
  if (mask != ~0U) kernel_fault("only the mask of a whole warp is emulated", site);
}

void require_ampere(Site site) {
  static const bool present = settings().architecture >= 80;
  if (!present) kernel_fault("this instruction needs sm_80", site);
}

void require_whole_warp(const Requests& requests, Site site) {
  require_ampere(site);
  if (std::find(requests.begin(), requests.end(), nullptr) != requests.end()) {
    kernel_fault("this instruction needs all 32 lanes", site);
  }
}

void require_shared_row(const void* row, Site site) {
  if (!is_aligned(row, row_bytes)) kernel_fault("a shared address is not aligned to 16", site);
  if (!is_shared_memory(row, row_bytes)) kernel_fault("an address is outside shared memory", site);
}

template <class Request>
Request& of_lane(const Requests& requests, unsigned lane) {
  return *static_cast<Request*>(requests[lane]);
}

struct Shuffle {
  std::uint64_t value;
  unsigned source;
  std::uint64_t result;
};

void serve_shuffle(const Requests& requests, Site /*site*/) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (requests[lane] == nullptr) continue;
    auto& own = of_lane<Shuffle>(requests, lane);
    own.result = requests[own.source] != nullptr ? of_lane<Shuffle>(requests, own.source).value
                                                 : std::uint64_t{junk} << 32U | junk;
  }
}

struct Load {
  std::uint32_t* parts;
  const std::uint16_t* row;
};

template <bool Transposed>
void serve_load(const Requests& requests, Site site) {
  require_whole_warp(requests, site);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto element = [&](unsigned matrix, unsigned row, unsigned column) -> std::uint32_t {
      if (Transposed) std::swap(row, column);
      return of_lane<Load>(requests, 8 * matrix + row).row[column];
    };
    for (unsigned matrix = 0; matrix < 4; ++matrix) {
      of_lane<Load>(requests, lane).parts[matrix] =
          element(matrix, lane / 4, lane % 4 * 2) | element(matrix, lane / 4, lane % 4 * 2 + 1)
                                                        << 16U;
    }
  }
}

struct Product {
  float* c;
  const std::uint32_t* a;
  std::array<std::uint32_t, 2> b;
};

void serve_product(const Requests& requests, Site site) {
  require_whole_warp(requests, site);
  const auto half = [](std::uint32_t pair, unsigned i) {
    return std::bit_cast<float>(i == 0 ? pair << 16U : pair & 0xffff0000U);
  };
  std::array<std::array<float, 16>, 16> a;
  std::array<std::array<float, 8>, 16> b;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto& own = of_lane<Product>(requests, lane);
    const unsigned group = lane / 4;
    for (unsigned i = 0; i < 2; ++i) {
      const unsigned k = lane % 4 * 2 + i;
      a[group][k] = half(own.a[0], i);
      a[group + 8][k] = half(own.a[1], i);
      a[group][k + 8] = half(own.a[2], i);
      a[group + 8][k + 8] = half(own.a[3], i);
      b[k][group] = half(own.b[0], i);
      b[k + 8][group] = half(own.b[1], i);
    }
  }
  for (unsigned row = 0; row < 16; ++row) {
    std::array<float, 8> sums{};
    for (unsigned k = 0; k < 16; ++k) {
#pragma omp simd
      for (unsigned column = 0; column < 8; ++column) sums[column] += a[row][k] * b[k][column];
    }
    for (unsigned column = 0; column < 8; ++column) {
      of_lane<Product>(requests, row % 8 * 4 + column / 2).c[row / 8 * 2 + column % 2] +=
          sums[column];
    }
  }
}

}  // namespace

void wait_for_warp(unsigned mask, Site site) {
  require_full_mask(mask, site);
  meet_warp(site, nullptr, nullptr);
}

std::uint64_t shuffle(unsigned mask, std::uint64_t value, unsigned source, Site site) {
  require_full_mask(mask, site);
  Shuffle request{value, source % warp_size, 0};
  meet_warp(site, &request, serve_shuffle);
  return request.result;
}

void start_copy(void* shared, const void* global, bool zeros, Site site) {
  require_ampere(site);
  require_shared_row(shared, site);
  if (!is_aligned(global, row_bytes)) kernel_fault("a global address is not aligned to 16", site);
  if (!zeros && !is_accessible(global, row_bytes)) {
    kernel_fault("a copy reads outside the device's allocations", site);
  }
  // The copy may land at any time from now on, so neither the old bytes nor the new can be read.
  fill_with_junk(shared, row_bytes);
  pending_copies().push_back({shared, zeros ? nullptr : global});
}

void finish_copies() {
  static constexpr std::array<char, row_bytes> zeros{};
  for (const Copy& copy : pending_copies()) {
    std::memcpy(copy.to, copy.from != nullptr ? copy.from : zeros.data(), row_bytes);
  }
  pending_copies().clear();
}

void load_matrices(std::uint32_t* parts, const void* row, bool transposed, Site site) {
  require_shared_row(row, site);
  // Read now, not when the warp has met: the instruction does not order the lanes' earlier stores.
  std::array<std::uint16_t, 8> values;
  std::memcpy(values.data(), row, row_bytes);
  Load request{parts, values.data()};
  meet_warp(site, &request, transposed ? serve_load<true> : serve_load<false>);
}

void multiply_add(float* c, const std::uint32_t* a, std::uint32_t b0, std::uint32_t b1, Site site) {
  Product request{c, a, {b0, b1}};
  meet_warp(site, &request, serve_product);
}

}  // namespace genbound::emulator
