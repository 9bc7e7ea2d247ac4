# The install rules and the CPack configuration. The install rules of the programs are in tools/.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/riptide TYPE INCLUDE)
install(TARGETS riptide_shared riptide_static riptide_llvm EXPORT riptide INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES docs/riptide.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN *.1 EXCLUDE PATTERN __pycache__ EXCLUDE)
# The programs and libraries contain parts of LLVM, so its licence must be distributed with them.
install(FILES /usr/share/doc/llvm-22-dev/copyright TYPE DOC RENAME LICENSE-LLVM OPTIONAL)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/riptide)
install(EXPORT riptide NAMESPACE riptide:: FILE riptide-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(riptide-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/riptide-config-version.cmake DESTINATION ${package_directory})

# The paths in riptide.pc are relative, so that the tarball is relocatable.
file(RELATIVE_PATH includes_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/riptide.pc.in riptide.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/riptide.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME riptide)
set(CPACK_PACKAGE_FILE_NAME riptide-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Riptide project")
set(CPACK_PACKAGE_DESCRIPTION "Compiles LLVM IR to code objects, and runs them on a simulator.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
