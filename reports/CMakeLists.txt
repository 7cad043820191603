genbound_library(reports
  claim_figures.cpp claim_section.cpp claims_report.cpp correlation_report.cpp
  correlation_text.cpp experiment_section.cpp figure.cpp gnuplot.cpp html.cpp loss_curves.cpp mathml.cpp
  measures_report.cpp network_sections.cpp online_report.cpp proof_chain.cpp ref_report.cpp
  report.cpp retrain_report.cpp simulation_report.cpp sweep_figures.cpp sweep_report.cpp tables.cpp
  training_report.cpp)
target_link_libraries(genbound_reports PUBLIC genbound::io PRIVATE Boost::iostreams Boost::filesystem)
target_include_directories(genbound_reports SYSTEM PRIVATE ${GNUPLOT_IOSTREAM_INCLUDE_DIR})
genbound_embed(genbound_reports ${CMAKE_CURRENT_SOURCE_DIR}/style.css)
genbound_optimise_lightly(genbound_reports)
genbound_sanitize_unoptimised(genbound_reports)
