#include "deep/checkpoint.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "io/files.hpp"
#include "io/safetensors.hpp"

namespace genbound::deep {
namespace {

constexpr int checkpoint_format = 1;

}  // namespace

Checkpoint::Checkpoint(std::filesystem::path path, std::string identity)
    : path_(std::move(path)), identity_(std::move(identity)) {}

std::optional<Json> Checkpoint::restore(Learner& learner) const {
  if (path_.empty() || !std::filesystem::exists(path_)) return std::nullopt;
  const std::string source = path_.string();
  TensorFile file;
  try {
    file = read_safetensors(path_);
  } catch (const InputError& error) {
    fail("{}; remove the file to start this training again", error.what());
  }
  if (!file.metadata.contains("genbound")) fail("{} is not a checkpoint of genbound's", source);
  const Json about = parse_json(file.metadata["genbound"], source);
  try {
    refuse_newer_format(about, checkpoint_format, source);
    if (about.at("identity") != fmt::format("{:016x}", stable_hash(identity_))) {
      fail("{} belongs to a different training; choose another folder with --out", source);
    }
    LearnerState state = learner.state();
    for (const auto& [name, values] : {std::pair{"weights", &state.weights},
                                       {"first", &state.first},
                                       {"second", &state.second}}) {
      Tensor* tensor = find_named(file.tensors, name);
      if (tensor == nullptr || tensor->values.size() != values->size())
        fail("{}: '{}' is damaged; remove the file to start this training again", source, name);
      *values = std::move(tensor->values);
    }
    state.step = about.at("step");
    learner.set_state(state);
    return about.at("progress");
  } catch (const Json::exception& error) {
    fail("{} is damaged ({}); remove it to start this training again", source, error.what());
  }
}

void Checkpoint::save(Learner& learner, const Json& progress) {
  if (path_.empty()) return;
  LearnerState state = learner.state();
  const Json about{{"format", checkpoint_format},
                   {"identity", fmt::format("{:016x}", stable_hash(identity_))},
                   {"step", state.step},
                   {"progress", progress}};
  TensorFile file{.metadata = {{"genbound", about.dump()}}};
  for (const auto& [name, values] :
       {std::pair{"weights", &state.weights}, {"first", &state.first}, {"second", &state.second}}) {
    file.tensors.push_back({name, {static_cast<std::int64_t>(values->size())}, std::move(*values)});
  }
  write_atomically(path_, safetensors_bytes(file));
  since_saved_ = {};
}

bool Checkpoint::is_due() const {
  const char* wanted = std::getenv("GENBOUND_CHECKPOINT_SECONDS");
  return since_saved_.seconds() >= parse_number(wanted != nullptr ? wanted : "").value_or(10);
}

}  // namespace genbound::deep
