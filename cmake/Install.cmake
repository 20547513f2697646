# Installation, the CMake package and the Debian package. The programs find
# their files relative to themselves, so the layout is that of the build folder
# and an installation can be moved.

include(CMakePackageConfigHelpers)

set(programs cudaleak cudaleak-clangd cudaleak-tidy)
set_target_properties(${programs} cudaleak-checks PROPERTIES
                      INSTALL_RPATH ${LLVM_LIBRARY_DIR} BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ${programs} EXPORT cudaleak-targets RUNTIME DESTINATION bin)
install(TARGETS cudaleak-checks LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/cudaleak DESTINATION share)
install(DIRECTORY include/cudaleak DESTINATION include FILES_MATCHING PATTERN *.h)
install(DIRECTORY docs/ DESTINATION share/doc/cudaleak/docs)
install(FILES LICENSE README.md DESTINATION share/doc/cudaleak)

add_library(cudaleak-headers INTERFACE)
target_include_directories(cudaleak-headers INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(cudaleak-headers INTERFACE ${CMAKE_DL_LIBS})
set_target_properties(cudaleak-headers PROPERTIES EXPORT_NAME headers)
install(TARGETS cudaleak-headers EXPORT cudaleak-targets)

if(TARGET cudaleak-rt)
  set_target_properties(cudaleak-rt PROPERTIES EXPORT_NAME runtime)
  install(TARGETS cudaleak-rt EXPORT cudaleak-targets LIBRARY DESTINATION lib)
endif()

set(package_folder lib/cmake/cudaleak)
install(EXPORT cudaleak-targets NAMESPACE cudaleak:: DESTINATION ${package_folder})
write_basic_package_version_file(cudaleak-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/cudaleak-config.cmake
              ${PROJECT_BINARY_DIR}/cudaleak-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cudaleak developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "finds GPU resource leaks and broken cleanup in CUDA host code")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Static checks that need no GPU, as a command, in clang-tidy and in clangd,
and a runtime checker that confirms their findings.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What dpkg-shlibdeps does not find: libLLVM, Clang's and the C++ library's headers,
# llvm-symbolizer, and the unwinder that the runtime checker loads.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libllvm22, libclang-common-22-dev, g++, llvm-22, libunwind8")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, libomp-22-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-tidy-22, pre-commit")
include(CPack)
