file(GLOB sources CONFIGURE_DEPENDS *.cpp)
genbound_library(deep_data ${sources})
target_link_libraries(genbound_deep_data PUBLIC genbound::io)
