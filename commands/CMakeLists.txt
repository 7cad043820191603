genbound_library(commands)
target_link_libraries(genbound_commands
  PUBLIC genbound::check genbound::deep genbound::measure genbound::reports)
genbound_optimise_barely(genbound_commands)
genbound_sanitize_unoptimised(genbound_commands)
