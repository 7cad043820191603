add_executable(genbound
  arguments.cpp claims.cpp doctor.cpp falsify.cpp inputs.cpp main.cpp ref.cpp ref_logs.cpp
  ref_output.cpp ref_table.cpp report.cpp retrain_monitor.cpp retrain_plan.cpp run.cpp simulate.cpp verify.cpp)
target_link_libraries(genbound PRIVATE genbound::check genbound::measure genbound::reports CLI11::CLI11)
set_target_properties(genbound PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
genbound_warnings(genbound)
genbound_optimise_lightly(genbound)
