find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)
find_path(STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)

genbound_library(deep_data
  cifar.cpp class_folders.cpp download.cpp idx.cpp image_set.cpp picture.cpp places.cpp unpack.cpp)
target_include_directories(genbound_deep_data SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_link_libraries(genbound_deep_data PUBLIC genbound::io
  PRIVATE CURL::libcurl LibArchive::LibArchive OpenSSL::Crypto ZLIB::ZLIB ${STB_LIBRARY})
genbound_optimise_lightly(genbound_deep_data)
