file(GLOB sources CONFIGURE_DEPENDS *.cpp)
genbound_library(deep_cpu ${sources})
target_link_libraries(genbound_deep_cpu PUBLIC genbound::io)
