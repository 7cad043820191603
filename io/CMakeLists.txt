genbound_library(io
  arff.cpp decimal_marks.cpp identifiers.cpp markdown.cpp spelling.cpp totals.cpp
  csv.cpp encoding.cpp features.cpp file_lock.cpp files.cpp json.cpp layout.cpp log_file.cpp machine.cpp
  numbers.cpp parameters.cpp progress.cpp records.cpp records_csv.cpp ref_json.cpp result_folder.cpp
  safetensors.cpp shard.cpp simd.cpp table.cpp table_stream.cpp text.cpp threads.cpp toml_reader.cpp
  foreign_logs.cpp json_records.cpp)
target_compile_definitions(genbound_io PRIVATE GENBOUND_VERSION="${PROJECT_VERSION}")
target_link_libraries(genbound_io
  PUBLIC genbound::theory Boost::headers fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Eigen3::Eigen $<BUILD_INTERFACE:FastFloat::fast_float> Iconv::Iconv
          tomlplusplus::tomlplusplus OpenMP::OpenMP_CXX Boost::iostreams ${UTF8PROC_LIBRARY})
target_include_directories(genbound_io SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
