genbound_library(deep
  architecture.cpp checkpoint.cpp devices.cpp history.cpp learner.cpp network.cpp online.cpp
  recipe.cpp record.cpp reference.cpp train_in_folder.cpp training.cpp weights.cpp workers.cpp
  measures/checkpoint_model.cpp measures/flatness.cpp measures/folding.cpp measures/measures.cpp
  measures/path_norm.cpp measures/spectral_norm.cpp selftest/fixture.cpp selftest/operations.cpp
  selftest/selftest.cpp selftest/steps.cpp sweep/correlations.cpp sweep/estimate.cpp
  sweep/experiment.cpp sweep/experiment_file.cpp sweep/folder.cpp sweep/job.cpp sweep/merge.cpp
  sweep/online_summary.cpp sweep/plan.cpp sweep/runner.cpp)
target_link_libraries(genbound_deep PUBLIC genbound::io genbound::theory
  PRIVATE Eigen3::Eigen tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_definitions(genbound_deep PRIVATE EIGEN_DONT_PARALLELIZE)
target_compile_options(genbound_deep PRIVATE -fopenmp-simd)
genbound_optimise_lightly(genbound_deep)

add_subdirectory(cpu)
add_subdirectory(data)
target_link_libraries(genbound_deep PUBLIC genbound::deep_cpu genbound::deep_data)
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
