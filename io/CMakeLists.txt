genbound_library(io)
target_link_libraries(genbound_io
  PUBLIC genbound::base nlohmann_json::nlohmann_json
  PRIVATE Eigen3::Eigen Iconv::Iconv tomlplusplus::tomlplusplus Boost::iostreams ${UTF8PROC_LIBRARY})
target_include_directories(genbound_io SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
genbound_optimise_lightly(genbound_io)
genbound_optimise_fully(table/records.cpp table/table.cpp)
