genbound_library(theory
  binomial.cpp bootstrap.cpp confidence.cpp correlation.cpp grid_scores.cpp interval.cpp monitor.cpp
  planner.cpp ref_complexity.cpp)
target_link_libraries(genbound_theory PRIVATE Boost::headers)
