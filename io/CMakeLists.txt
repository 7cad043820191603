file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
genbound_library(io ${sources})
target_compile_definitions(genbound_io PRIVATE GENBOUND_VERSION="${PROJECT_VERSION}")
target_link_libraries(genbound_io
  PUBLIC genbound::theory Boost::headers fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE FastFloat::fast_float tomlplusplus::tomlplusplus OpenMP::OpenMP_CXX)
