genbound_library(measure)
target_link_libraries(genbound_measure PUBLIC genbound::sim Eigen3::Eigen)
target_compile_definitions(genbound_measure PUBLIC EIGEN_DONT_PARALLELIZE)
