# rowmill_dependencies carries the libraries, and ROWMILL_WITH_<NAME> for each optional one found.
# ROWMILL_LINK_NAMES lists them again, for the users of the static library.
find_package(Threads REQUIRED)
find_package(EXPAT REQUIRED)
find_package(ZLIB REQUIRED)

add_library(rowmill_dependencies INTERFACE)
target_include_directories(rowmill_dependencies INTERFACE include src)
target_link_libraries(rowmill_dependencies INTERFACE Threads::Threads EXPAT::EXPAT ZLIB::ZLIB m
                                                     ${CMAKE_DL_LIBS})

set(ROWMILL_LINK_NAMES expat z m pthread ${CMAKE_DL_LIBS})

function(rowmill_required name header library)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  target_include_directories(rowmill_dependencies SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(rowmill_dependencies INTERFACE ${${name}_LIBRARY})
  set(ROWMILL_LINK_NAMES ${library} ${ROWMILL_LINK_NAMES} PARENT_SCOPE)
endfunction()

# Parquet's codecs, and the hash of its bloom filters, which is compiled in from its header.
rowmill_required(SNAPPY snappy-c.h snappy)
rowmill_required(ZSTD zstd.h zstd)
rowmill_required(LZ4 lz4hc.h lz4)
rowmill_required(BROTLI_COMMON brotli/types.h brotlicommon)
rowmill_required(BROTLI_DECODER brotli/decode.h brotlidec)
rowmill_required(BROTLI_ENCODER brotli/encode.h brotlienc)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(rowmill_dependencies SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})

function(rowmill_optional name header library)
  option(ROWMILL_WITH_${name} "Use lib${library} if it is installed" ON)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(ROWMILL_WITH_${name} AND ${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    target_compile_definitions(rowmill_dependencies INTERFACE ROWMILL_WITH_${name})
    target_include_directories(rowmill_dependencies SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(rowmill_dependencies INTERFACE ${${name}_LIBRARY})
    set(ROWMILL_LINK_NAMES ${library} ${ROWMILL_LINK_NAMES} PARENT_SCOPE)
  else()
    message(STATUS "Building without lib${library}")
  endif()
endfunction()

# The shared libarchive needs libxml2, and through it ICU, for formats that rowmill does not read.
option(ROWMILL_STATIC_LIBARCHIVE "Link only the parts of libarchive that are used" OFF)
if(ROWMILL_STATIC_LIBARCHIVE)
  find_library(LIBARCHIVE_LIBRARY libarchive.a REQUIRED)
  add_library(archive_parts STATIC IMPORTED)
  set_target_properties(archive_parts PROPERTIES IMPORTED_LOCATION ${LIBARCHIVE_LIBRARY})
  target_link_libraries(archive_parts INTERFACE zstd lz4 lzma bz2 z nettle)
  set(LIBARCHIVE_LIBRARY archive_parts)
endif()

rowmill_optional(ISAL isa-l/igzip_lib.h isal)
rowmill_optional(LIBARCHIVE archive.h archive)
rowmill_optional(BZIP2 bzlib.h bz2)
rowmill_optional(PCRE2 pcre2.h pcre2-8)
