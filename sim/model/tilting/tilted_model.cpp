#include "sim/model/tilting/tilted_model.hpp"

#include <algorithm>

#include "sim/model/draws/generator.hpp"
#include "sim/model/engine/engine.hpp"
#include "sim/model/tilting/nearness.hpp"
#include "sim/model/tilting/tilted_draws.hpp"
#include "sim/model/trials.hpp"

namespace genbound::model {

struct TiltedModel::Machinery {
  TiltedDraws draws;
  Engine engine;

  explicit Machinery(Program program)
      : engine(std::move(program), {.draws = [this](const Instruction& draw, const Geometry& form) {
                 return draws.add(draw, form);
               }}) {}

  std::size_t batch_size() const { return engine.packs() * lanes; }

  /// The frame gets the outputs, and the pass the weights. Any way but 0 rounds otherwise.
  void run(Frame& frame, TiltedDraws::Pass& pass, std::uint64_t way = 0) const {
    pass.draws = &draws;
    pass.next = 0;
    pass.log_weights.assign(batch_size(), 0);
    frame.context = &pass;
    if (way == 0) {
      engine.run(frame);
    } else if (way == 1) {
      engine.run_contained(frame);
    } else {
      engine.run_shaken(frame, way);
    }
  }

  void fill(StreamKey key, Trials& out, std::uint64_t way) const {
    const std::span<double> log_weights = out.column(engine.outputs());
    TiltedDraws::Pass pass{};
    fill_by_batch(engine, key, out, [&](Frame& frame, std::uint64_t start) {
      run(frame, pass, way);
      const std::uint64_t end =
          std::min<std::uint64_t>(start + batch_size(), out.first() + out.count());
      for (std::uint64_t at = std::max(start, out.first()); at < end; ++at)
        log_weights[at - out.first()] = pass.log_weights[at - start];
    });
  }
};

TiltedModel::TiltedModel(Program program, std::vector<Quantity> quantities)
    : own_columns_(quantities.size()) {
  // Far out, a number becomes 0 or 1 by rounding alone.
  for (std::size_t q = 0; q < own_columns_; ++q) {
    if (program.outputs[q].kind == Kind::real) quantities[q].rounding.spares_whole_numbers = false;
  }
  add_nearness(program);
  machinery_ = std::make_unique<Machinery>(std::move(program));
  quantities.resize(log_weight_column() + 1);
  for (Quantity& quantity : quantities) add_quantity(std::move(quantity));
}

TiltedModel::~TiltedModel() = default;

bool TiltedModel::tilts_any() const {
  return machinery_->draws.tilts_any();
}

double TiltedModel::cost() const {
  return machinery_->engine.cost() + machinery_->draws.cost() + 1;
}

void TiltedModel::run(StreamKey key, Trials& out) const {
  machinery_->fill(key, out, 0);
}

void TiltedModel::fit(StreamKey key, std::span<const double> shares) {
  const std::size_t size = machinery_->batch_size();
  std::vector<double> padded(shares.begin(), shares.end());
  padded.resize((shares.size() + size - 1) / size * size);
  TiltedDraws::Sums sums = machinery_->draws.no_sums();
  TiltedDraws::Pass pass{.sums = &sums};
  // Drawing the trials again takes no memory, however many numbers each has.
  for (std::size_t start = 0; start < padded.size(); start += size) {
    pass.shares = std::span(padded).subspan(start, size);
    if (std::none_of(pass.shares.begin(), pass.shares.end(), [](double x) { return x > 0; }))
      continue;
    Generator generator(key, start / size);
    Frame frame = machinery_->engine.frame();
    frame.generator = &generator;
    machinery_->run(frame, pass);
  }
  double squares = 0;
  for (const double share : shares) squares += share * share;
  machinery_->draws.fit(sums, 1 / squares);
}

Trials TiltedModel::rounding_of(StreamKey key, const Trials& trials) const {
  return largest_moves(trials, quantities().size(), {.ways = other_runs},
                       [&](std::uint64_t way, Trials& out) { machinery_->fill(key, out, way); });
}

}  // namespace genbound::model
