# Three components: the program, the libraries, and the CUDA module. The program looks for the module
# and the experiments relative to itself, so an installation can be moved.
include(CMakePackageConfigHelpers)
set(share ${CMAKE_INSTALL_DATADIR})
cmake_path(SET above_program NORMALIZE ${CMAKE_INSTALL_BINDIR}/..)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS genbound)
install(DIRECTORY examples experiments DESTINATION ${above_program}/share/genbound)
install(PROGRAMS experiments/sweep.sbatch DESTINATION ${above_program}/share/genbound/experiments)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN __pycache__ EXCLUDE)
install(FILES cli/completion/genbound.bash DESTINATION ${share}/bash-completion/completions
  RENAME genbound)
install(FILES cli/completion/genbound.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES ${PROJECT_BINARY_DIR}/genbound.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
# Debian's zsh reads site-functions under /usr/local, and vendor-completions under /usr.
foreach(folder site-functions vendor-completions)
  install(FILES cli/completion/genbound.zsh DESTINATION ${share}/zsh/${folder} RENAME _genbound)
endforeach()

if(TARGET genbound_cuda)
  install(TARGETS genbound_cuda DESTINATION ${above_program}/lib/genbound COMPONENT cuda)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME libraries)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/genbound)
get_property(libraries GLOBAL PROPERTY GENBOUND_LIBRARIES)
list(REMOVE_ITEM libraries genbound_commands) # only the front ends in this tree link it
install(TARGETS ${libraries} EXPORT genbound-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/genbound TYPE INCLUDE)
install(EXPORT genbound-targets NAMESPACE genbound:: DESTINATION ${package})
configure_file(cmake/genbound-config.cmake.in genbound-config.cmake @ONLY)
write_basic_package_version_file(genbound-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/genbound-config.cmake
  ${PROJECT_BINARY_DIR}/genbound-config-version.cmake DESTINATION ${package})
