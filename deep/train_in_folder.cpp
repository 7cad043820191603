#include "deep/train_in_folder.hpp"

#include <fmt/format.h>

#include <mutex>
#include <numeric>

#include "deep/learner.hpp"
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
  std::vector<double> epochs_done(trainings.size());
  const double epochs =
      configuration.recipe.epochs +
      static_cast<double>(configuration.noise_repeats) * configuration.noise_epochs;
  std::mutex showing;
  run_tasks(
      devices, images, trainings.size(), Learner::bytes_needed(architecture, sized),
      [&](std::size_t t, const Worker& worker) {
        const Trained trained = run_training(
            trainings[t], worker, checkpoint_path(folder, trainings[t].noise_run), [&](int done) {
              const std::lock_guard lock(showing);
              epochs_done[t] = done;
              if (progress)
                progress("training",
                         std::accumulate(epochs_done.begin(), epochs_done.end(), 0.0) / epochs);
            });
        histories[t] = trained.history;
        if (t == 0)
          write_atomically(folder / model_file,
                           safetensors_bytes(to_tensors(architecture, trained.weights)));
      });
  return histories;
}

}  // namespace genbound::deep
