#pragma once

#include "base/registers.hpp"
#include "sim/sgd/problem.hpp"
#include "sim/sgd/signs.hpp"

namespace genbound::sgd {

/// One point for each trial of a group.
struct Points {
  std::vector<Lanes> x;
  Lanes noise{};
  Lanes squared_norm{};
  /// For the rows of a sparse table.
  std::array<std::vector<double>, group_size> room;

  explicit Points(const Problem& p) : x(p.d) { squared_norm.fill(p.radius * p.radius); }
};

/// The n + 1 points of each trial of a group; the last replaces point 0 for the neighbour run.
/// A point is kept as the random words that it came from, and spelt out when it is used.
class Samples {
 public:
  explicit Samples(const Problem& problem)
      : p_(problem),
        words_(p_.table != nullptr ? 1 : words_for(p_.d + 1)),
        drawn_((p_.n + 1) * words_ * group_size) {}

  void draw(Draws& draws) {
    if (p_.table == nullptr) return draws.words(drawn_);
    draws.indices(drawn_, static_cast<std::uint32_t>(2 * p_.table->rows));  // a row and a sign
  }

  /// How many a point has.
  std::size_t words() const { return words_; }

  /// Each trial's point i.
  const std::uint32_t* words_of(std::size_t i) const { return &drawn_[i * words_ * group_size]; }
  void load(std::size_t i, Points& out) const { spell(words_of(i), out); }

  /// Copies the words of point `indices[j·group_size + l]` of trial l, for each j in turn.
  void gather(std::span<const std::uint32_t> indices, std::uint32_t* out) const {
    const std::size_t size = words_ * group_size;
    for (std::size_t at = 0; at < indices.size(); at += group_size) {
      for (std::size_t w = 0; w < size; w += group_size, out += group_size) {
        const std::uint32_t* const first = &drawn_[w];
        GENBOUND_UNROLLED
        for (std::size_t l = 0; l < group_size; ++l) out[l] = first[indices[at + l] * size + l];
      }
    }
  }

  /// The points with these words.
  void spell(const std::uint32_t* words, Points& out) const {
    for (std::size_t w = 0; w < words_; ++w) spell_word(words + w * group_size, w, out);
  }

 private:
  void spell_word(const std::uint32_t* word, std::size_t w, Points& out) const {
    if (p_.table != nullptr) return vectorised([&] { spell_rows(word, out); });
    LanesOf<std::uint64_t> bits;
    each_lane([&](std::size_t l) { bits[l] = word[l]; });
    for (std::size_t k = w * bits_per_word; k < std::min((w + 1) * bits_per_word, p_.d + 1); ++k) {
      Lanes& values = k < p_.d ? out.x[k] : out.noise;
      const auto size = std::bit_cast<std::uint64_t>(k < p_.d ? p_.scales[k] : p_.noise);
      const std::uint64_t bit = k % bits_per_word;
      each_lane([&](std::size_t l) {
        values[l] = std::bit_cast<double>(size | (bits[l] >> bit << 63U));
      });
    }
  }

  void spell_rows(const std::uint32_t* word, Points& out) const {
    const std::size_t d = p_.d;
    LanesOf<const double*> rows;
    for (std::size_t l = 0; l < group_size; ++l) {
      rows[l] = p_.table->row(word[l] / 2, out.room[l]);
      out.noise[l] = sign_at(&word[l], 0) * p_.table->residuals[word[l] / 2];
    }
    for (std::size_t k = 0; k < d; ++k) {
      each_lane([&rows, &values = out.x[k], k](std::size_t l) { values[l] = rows[l][k]; });
    }
    out.squared_norm = dot(out.x, out.x);
  }

  const Problem& p_;
  std::size_t words_;
  std::vector<std::uint32_t> drawn_;
};

}  // namespace genbound::sgd
