add_executable(genbound
  arguments.cpp claims.cpp completion.cpp correlate.cpp deep.cpp deep_fetch.cpp deep_measure.cpp
  deep_online.cpp deep_selftest.cpp deep_sweep.cpp deep_train.cpp doctor.cpp experiment.cpp
  experiment_output.cpp falsify.cpp inputs.cpp main.cpp manual.cpp program.cpp ref.cpp ref_logs.cpp
  ref_output.cpp ref_table.cpp report.cpp retrain_monitor.cpp retrain_output.cpp
  retrain_plan.cpp run.cpp
  shard_files.cpp shipped.cpp simulate.cpp stopping.cpp verify.cpp verify_output.cpp
  verify_settings.cpp verify_shards.cpp)
target_link_libraries(genbound PRIVATE genbound::check genbound::deep genbound::measure genbound::reports CLI11::CLI11)
target_include_directories(genbound PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(genbound PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(GLOB completion_scripts completion/genbound.*)
genbound_embed(genbound ${completion_scripts} ${CMAKE_CURRENT_SOURCE_DIR}/manual.roff)
genbound_warnings(genbound)
genbound_optimise_lightly(genbound)
genbound_sanitize_unoptimised(genbound)

if(GENBOUND_INSTALL)
  add_custom_command(TARGET genbound POST_BUILD VERBATIM BYPRODUCTS ${PROJECT_BINARY_DIR}/genbound.1.gz
    COMMAND genbound manual | gzip -9n > ${PROJECT_BINARY_DIR}/genbound.1.gz)
endif()
