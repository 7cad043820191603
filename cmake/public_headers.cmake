# Other projects include <genbound/theory/monitor.hpp>. They get copies of these headers, in which
# "io/json.hpp" reads "genbound/io/json.hpp": a project may have an io/ of its own.
# A header that has been released must stay. If it moves, forwarding/ keeps its old path.
set(public_headers
  base/error.hpp base/numbers.hpp base/parameters.hpp base/progress.hpp base/random.hpp
  base/source.hpp
  check/claims/catalogue.hpp check/claims/claim.hpp check/claims/claim_file.hpp
  check/claims/grid.hpp check/claims/verdict.hpp check/language/expression.hpp
  check/search/falsify.hpp check/verdict/finding.hpp check/verdict/results.hpp
  check/verdict/settings.hpp check/verdict/verify.hpp
  deep/architecture.hpp deep/backend.hpp deep/data/image_set.hpp deep/devices.hpp deep/history.hpp
  deep/measure.hpp deep/operations.hpp deep/recipe.hpp deep/record.hpp deep/train_in_folder.hpp
  deep/training.hpp deep/workers.hpp
  io/files.hpp io/json.hpp io/logs/log_file.hpp io/result_folder.hpp io/table/decimal_marks.hpp
  io/table/layout.hpp io/table/table.hpp
  measure/curve.hpp measure/logs/log_ref.hpp measure/logs/loss_curve.hpp measure/table/recipe.hpp
  measure/table/table_ref.hpp
  reports/report.hpp
  sim/registry.hpp sim/simulation.hpp sim/simulator.hpp sim/summary.hpp sim/table/features.hpp
  sim/table/population.hpp
  theory/bootstrap.hpp theory/change_detector.hpp theory/confidence.hpp theory/correlation.hpp
  theory/interval.hpp theory/moments.hpp theory/monitor.hpp theory/planner.hpp theory/real.hpp
  theory/ref_complexity.hpp)

list(JOIN public_headers "," public_headers)
add_custom_target(genbound_headers VERBATIM COMMENT "Copying the public headers"
  COMMAND ${CMAKE_COMMAND} -DHEADERS=${public_headers} -DFROM=${PROJECT_SOURCE_DIR}
          -DTO=${PROJECT_BINARY_DIR}/include/genbound -P ${CMAKE_CURRENT_LIST_DIR}/copy_headers.cmake)
# Every library links this one.
add_dependencies(genbound_theory genbound_headers)
