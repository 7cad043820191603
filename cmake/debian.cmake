# A Debian package for each component of install.cmake.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The genbound developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME genbound)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
  "Simulates a learner, checks a bound's assumptions, and gives a verdict with a\nstated error probability. Also trains and measures image classifiers.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "gnuplot-nox | gnuplot-x11 | gnuplot-qt, fonts-dejavu-core")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "ca-certificates, dataset-fashion-mnist")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS genbound-cuda)

set(CPACK_DEBIAN_LIBRARIES_PACKAGE_NAME libgenbound-dev)
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARIES_DESCRIPTION "The static libraries, their headers, and a CMake package.")
string(JOIN ", " CPACK_DEBIAN_LIBRARIES_PACKAGE_DEPENDS
  libarchive-dev libboost-dev libboost-filesystem-dev libboost-iostreams-dev
  "libcurl4-openssl-dev | libcurl-dev" libdnnl-dev libeigen3-dev
  "libflint-arb-dev | libflint-dev (>= 3)" libfmt-dev libicu-dev libssl-dev libstb-dev
  libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev)

set(CPACK_DEBIAN_CUDA_PACKAGE_NAME genbound-cuda)
set(CPACK_DEBIAN_CUDA_DESCRIPTION
  "The module that trains on NVIDIA GPUs. It needs the driver, cuDNN 9 and cuBLAS.\nThose come from several sources, so the package does not name them.")
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "genbound (= ${PROJECT_VERSION})")

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
