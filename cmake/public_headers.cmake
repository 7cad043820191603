# Other projects include <genbound/theory/monitor.hpp>. They get copies of these headers, and of all
# that these include, in which "io/json.hpp" reads "genbound/io/json.hpp": a project may have an io/
# of its own. docs/library.md lists them; a header that has been installed must stay.
set(entry_headers
  theory/confidence.hpp theory/correlation.hpp theory/monitor.hpp theory/planner.hpp
  theory/ref_complexity.hpp
  io/error.hpp io/files.hpp io/result_folder.hpp io/table.hpp
  sim/population.hpp sim/registry.hpp sim/summary.hpp
  check/catalogue.hpp check/claim_file.hpp check/falsify.hpp check/verify.hpp
  measure/log_ref.hpp measure/table_ref.hpp
  deep/devices.hpp deep/record.hpp deep/train_in_folder.hpp
  reports/report.hpp)

list(JOIN entry_headers "," entry_headers)
add_custom_target(genbound_headers VERBATIM COMMENT "Copying the public headers"
  COMMAND ${CMAKE_COMMAND} -DHEADERS=${entry_headers} -DFROM=${PROJECT_SOURCE_DIR}
          -DTO=${PROJECT_BINARY_DIR}/include/genbound -P ${CMAKE_CURRENT_LIST_DIR}/copy_headers.cmake)
# Every library links this one.
add_dependencies(genbound_theory genbound_headers)
