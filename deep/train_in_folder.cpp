#include "deep/train_in_folder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "deep/learner.hpp"
#include "deep/task_progress.hpp"
#include "deep/weights.hpp"
#include "io/files.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

fs::path checkpoint_path(const fs::path& folder, int noise_run) {
  return folder / "checkpoints" /
         (noise_run == 0 ? "real.safetensors" : fmt::format("noise-{}.safetensors", noise_run));
}

}  // namespace

std::vector<History> train_in_folder(const Configuration& configuration, const Devices& devices,
                                     const ImageSet& images, const fs::path& folder,
                                     const ProgressSink& progress) {
  const std::vector<Training> trainings = trainings_of(configuration);
  const Architecture architecture = architecture_of(configuration.recipe, images);
  Recipe sized = configuration.recipe;
  sized.train_size = images.train.count() + images.test.count();
  std::vector<History> histories(trainings.size());
  std::vector<double> epochs(trainings.size());
  std::transform(trainings.begin(), trainings.end(), epochs.begin(),
                 [](const Training& training) { return training.recipe.epochs; });
  TaskProgress together("training", epochs, progress);
  run_tasks(devices, images, trainings.size(), Learner::bytes_needed(architecture, sized),
            [&](std::size_t t, const Worker& worker) {
              const Trained trained = run_training(
                  trainings[t], worker, checkpoint_path(folder, trainings[t].noise_run),
                  [&](int done) { together.reach(t, done / epochs[t]); });
              histories[t] = trained.history;
              if (t == 0)
                write_atomically(folder / model_file,
                                 safetensors_bytes(to_tensors(architecture, trained.weights)));
            });
  return histories;
}

}  // namespace genbound::deep
