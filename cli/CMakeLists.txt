add_executable(genbound
  arguments.cpp claims.cpp correlate.cpp deep.cpp deep_fetch.cpp deep_measure.cpp deep_online.cpp
  deep_selftest.cpp deep_sweep.cpp deep_train.cpp doctor.cpp experiment.cpp experiment_output.cpp
  falsify.cpp inputs.cpp main.cpp ref.cpp ref_logs.cpp ref_output.cpp ref_table.cpp report.cpp
  retrain_monitor.cpp retrain_plan.cpp run.cpp simulate.cpp verify.cpp verify_shards.cpp)
target_link_libraries(genbound PRIVATE genbound::check genbound::deep genbound::measure genbound::reports CLI11::CLI11)
set_target_properties(genbound PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
genbound_warnings(genbound)
genbound_optimise_lightly(genbound)
