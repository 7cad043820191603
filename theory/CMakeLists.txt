genbound_library(theory
  binomial.cpp bootstrap.cpp confidence.cpp correlation.cpp eigenvalues.cpp grid_scores.cpp
  interval.cpp monitor.cpp planner.cpp ref_complexity.cpp)
target_link_libraries(genbound_theory PRIVATE Boost::headers Eigen3::Eigen)
target_compile_definitions(genbound_theory PRIVATE EIGEN_DONT_PARALLELIZE)
