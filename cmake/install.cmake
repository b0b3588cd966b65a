# Headers, both libraries, a pkg-config file, and a CMake package with the targets rowmill::rowmill
# and rowmill::static. All of it can be moved to another prefix.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(DIRECTORY include/rowmill TYPE INCLUDE)
install(TARGETS rowmill rowmill_static EXPORT rowmill INCLUDES
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rowmill)
install(EXPORT rowmill NAMESPACE rowmill:: FILE rowmillConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(rowmillConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/rowmillConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN ROWMILL_LINK_NAMES " -l" private_libraries)
configure_file(cmake/rowmill.pc.in rowmill.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rowmill.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
