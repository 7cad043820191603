genbound_library(io
  csv.cpp encoding.cpp features.cpp files.cpp json.cpp layout.cpp log_file.cpp machine.cpp numbers.cpp progress.cpp records.cpp
  result_folder.cpp table.cpp table_stream.cpp text.cpp threads.cpp)
target_compile_definitions(genbound_io PRIVATE GENBOUND_VERSION="${PROJECT_VERSION}")
target_link_libraries(genbound_io
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE FastFloat::fast_float OpenMP::OpenMP_CXX)
