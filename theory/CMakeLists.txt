genbound_library(theory binomial.cpp confidence.cpp interval.cpp)
target_link_libraries(genbound_theory PRIVATE Boost::headers)
