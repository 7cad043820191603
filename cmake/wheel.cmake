# What the wheel holds besides python/genbound/. The program and the Python module look beside
# themselves for the CUDA module.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
install(TARGETS genbound genbound_python DESTINATION genbound)
install(DIRECTORY examples experiments DESTINATION genbound USE_SOURCE_PERMISSIONS)
install(FILES python/_genbound_command.py DESTINATION .)
if(TARGET genbound_cuda)
  install(TARGETS genbound_cuda DESTINATION genbound)
endif()
