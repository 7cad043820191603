genbound_library(check
  algebra.cpp binding.cpp catalogue.cpp cell.cpp results.cpp claim.cpp claim_file.cpp comparison.cpp estimator.cpp evaluate.cpp
  exact_sum.cpp number.cpp trial_values.cpp decision.cpp expression.cpp falsify.cpp fitted.cpp grid.cpp journal.cpp parser.cpp prober.cpp result_json.cpp samples_claim.cpp search.cpp
  search_space.cpp sentence.cpp shrink.cpp statement.cpp statistic.cpp study.cpp verdict.cpp verify.cpp)
target_link_libraries(genbound_check PUBLIC genbound::sim PRIVATE tomlplusplus::tomlplusplus)
file(GLOB claim_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/theory/claims/*.toml)
genbound_embed(genbound_check ${claim_files})
genbound_optimise_lightly(genbound_check)
set_source_files_properties(evaluate.cpp statistic.cpp trial_values.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
