#pragma once

#include "commands/inputs.hpp"
#include "measure/logs/log_ref.hpp"
#include "measure/table/table_ref.hpp"

namespace genbound::commands {

/// Candidates to train on a table.
struct TrainingRequest {
  ColumnRequest columns;
  Texts models;
  Text task;
  std::vector<double> rates;
  std::vector<double> epochs;
  std::vector<double> batches;
  Text optimizer;
  Count noise_repeats;
  double holdout = 0;
  double label_noise = 0;

  Options options();
};

/// The logs of trainings that the user ran.
struct LogsRequest {
  Text signal;
  Texts noise;
  Text column;
  Text step_column;
  Texts where;
  Count smooth;
  bool first_is_initial = false;
  bool first_is_trained = false;

  Options options();
};

struct RefRequest : RunRequest {
  /// One table; or with `logs`, more logs of noise, as in `--noise a b`.
  Texts files;
  TrainingRequest training;
  LogsRequest logs;

  Options options();
};

struct RefResult {
  Output output;
  std::variant<TableRef, LogRef> ref;
};

RefResult execute(const RefRequest& request, const Context& context);
Command ref_command();

/// Its two forms.
RefResult ref_of_table(const RefRequest& request, Run& run);
RefResult ref_of_logs(const RefRequest& request, Run& run);

}  // namespace genbound::commands
