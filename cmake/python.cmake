# The extension holds the whole library. Outside a wheel build it lands in python/rowmill, so that
# PYTHONPATH=python runs the checkout.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB_RECURSE native_sources CONFIGURE_DEPENDS python/native/*.c)
add_library(rowmill_python MODULE ${native_sources} ${ROWMILL_OBJECTS})
target_compile_definitions(rowmill_python PRIVATE Py_LIMITED_API=0x030B0000)
target_include_directories(rowmill_python PRIVATE include src)
target_link_libraries(rowmill_python PRIVATE Python::Module $<LINK_ONLY:rowmill_dependencies>)
set_target_properties(rowmill_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so)

# Under the shared library's name it also serves the plug-ins that were linked against that.
target_link_options(rowmill_python PRIVATE LINKER:-soname,librowmill.so.${PROJECT_VERSION_MAJOR}
                    LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)

if(SKBUILD)
  install(TARGETS rowmill_python DESTINATION rowmill COMPONENT python)
  install(DIRECTORY include DESTINATION rowmill COMPONENT python)
else()
  set_target_properties(rowmill_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                  ${PROJECT_SOURCE_DIR}/python/rowmill)
  # rowmill.get_include() looks for the headers inside the package.
  if(NOT EXISTS ${PROJECT_SOURCE_DIR}/python/rowmill/include)
    file(CREATE_LINK ../../include ${PROJECT_SOURCE_DIR}/python/rowmill/include SYMBOLIC)
  endif()
endif()
