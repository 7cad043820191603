genbound_library(reports
  claim_figures.cpp claim_section.cpp figure.cpp gnuplot.cpp html.cpp claims_report.cpp
  mathml.cpp proof_chain.cpp ref_report.cpp report.cpp retrain_report.cpp simulation_report.cpp
  tables.cpp)
target_link_libraries(genbound_reports PUBLIC genbound::io PRIVATE Boost::iostreams Boost::filesystem)
target_include_directories(genbound_reports SYSTEM PRIVATE ${GNUPLOT_IOSTREAM_INCLUDE_DIR})
genbound_embed(genbound_reports ${CMAKE_CURRENT_SOURCE_DIR}/style.css)
genbound_optimise_lightly(genbound_reports)
