genbound_library(deep_data)
target_include_directories(genbound_deep_data SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(genbound_deep_data PUBLIC genbound::io
  PRIVATE CURL::libcurl LibArchive::LibArchive OpenSSL::Crypto ZLIB::ZLIB)
if(STB_LIBRARY)
  target_link_libraries(genbound_deep_data PRIVATE ${STB_LIBRARY})
else()
  # Outside Debian stb is only headers, which hold its code too.
  set(stb ${CMAKE_CURRENT_BINARY_DIR}/stb.cpp)
  file(CONFIGURE OUTPUT ${stb} CONTENT [[
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
]])
  target_sources(genbound_deep_data PRIVATE ${stb})
  set_source_files_properties(${stb} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
endif()
genbound_optimise_lightly(genbound_deep_data)
