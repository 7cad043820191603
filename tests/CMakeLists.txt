if(GENBOUND_FUZZ)
  foreach(name claims log table)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE genbound::check genbound::measure)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(Catch2 REQUIRED)
add_executable(genbound_tests
  main.cpp support.cpp
  theory/confidence_test.cpp theory/interval_test.cpp
  io/features_test.cpp io/files_test.cpp io/table_test.cpp
  sim/linear_test.cpp sim/online_test.cpp sim/random_test.cpp sim/reference_test.cpp
  sim/sgd_test.cpp
  check/calibration_test.cpp check/catalogue_test.cpp check/claim_file_test.cpp
  check/falsify_test.cpp check/language_test.cpp check/verify_test.cpp
  measure/log_test.cpp measure/table_ref_test.cpp theory/retrain_test.cpp
  reports/report_test.cpp cli/commands_test.cpp cli/engineer_test.cpp)
# The fuzzers' entry points are compiled here too, so that they cannot rot.
add_library(genbound_fuzz_targets OBJECT fuzz/claims.cpp fuzz/log.cpp fuzz/table.cpp)
foreach(target genbound_tests genbound_fuzz_targets)
  target_link_libraries(${target} PRIVATE genbound::check genbound::measure genbound::reports
    Catch2::Catch2)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  genbound_warnings(${target})
endforeach()
target_include_directories(genbound_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_compile_definitions(genbound_tests PRIVATE
  GENBOUND_PROGRAM="$<TARGET_FILE:genbound>" GENBOUND_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(genbound_tests genbound genbound_fuzz_targets)

foreach(part theory io sim check measure reports cli)
  add_test(NAME ${part} COMMAND genbound_tests "[${part}]")
endforeach()
add_test(NAME sim-without-avx COMMAND genbound_tests "[sim]")
set_tests_properties(sim-without-avx PROPERTIES ENVIRONMENT GENBOUND_SIMD=baseline)
add_test(NAME real-tables COMMAND genbound_tests "[real]")
set_tests_properties(real-tables PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
