genbound_library(measure class_errors.cpp design.cpp log_columns.cpp log_records.cpp log_ref.cpp
  log_start.cpp log_zeros.cpp loss_curve.cpp loss_stream.cpp network.cpp recipe.cpp
  row_filter.cpp run_table.cpp scores_json.cpp scoring.cpp table_ref.cpp training.cpp)
target_link_libraries(genbound_measure PUBLIC genbound::sim Eigen3::Eigen)
target_compile_definitions(genbound_measure PUBLIC EIGEN_DONT_PARALLELIZE)
