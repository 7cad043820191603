genbound_library(deep BUT cpu data)
target_link_libraries(genbound_deep PUBLIC genbound::measure
  PRIVATE Eigen3::Eigen tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_definitions(genbound_deep PRIVATE EIGEN_DONT_PARALLELIZE)
target_compile_options(genbound_deep PRIVATE -fopenmp-simd)
genbound_optimise_lightly(genbound_deep)

add_subdirectory(cpu)
add_subdirectory(data)
target_link_libraries(genbound_deep PUBLIC genbound::deep_cpu genbound::deep_data)
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
