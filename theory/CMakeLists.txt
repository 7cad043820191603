genbound_library(theory binomial.cpp confidence.cpp interval.cpp monitor.cpp planner.cpp
  ref_complexity.cpp)
target_link_libraries(genbound_theory PRIVATE Boost::headers)
