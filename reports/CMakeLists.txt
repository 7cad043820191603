genbound_library(reports
  claim_figures.cpp claim_section.cpp figure.cpp gnuplot.cpp html.cpp mathml.cpp pages.cpp
  proof_chain.cpp report.cpp tables.cpp)
target_link_libraries(genbound_reports PUBLIC genbound::io PRIVATE Boost::iostreams Boost::filesystem)
target_include_directories(genbound_reports SYSTEM PRIVATE ${GNUPLOT_IOSTREAM_INCLUDE_DIR})
genbound_embed(genbound_reports ${CMAKE_CURRENT_SOURCE_DIR}/style.css)
genbound_optimise_lightly(genbound_reports)
