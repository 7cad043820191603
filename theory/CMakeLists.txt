file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
genbound_library(theory ${sources})
target_link_libraries(genbound_theory PRIVATE Boost::headers)
