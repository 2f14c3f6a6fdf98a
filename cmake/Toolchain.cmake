# How everything here is compiled and linked.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  waypost_require_version(GCC ${CMAKE_CXX_COMPILER_VERSION} 16)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  waypost_require_version(Clang ${CMAKE_CXX_COMPILER_VERSION} 22)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initializers leave fields to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
include_directories(SYSTEM ${PROJECT_SOURCE_DIR}/cmake/include)

# Sets `output` to the path of one of the compiler's runtime libraries.
function(waypost_find_runtime_library name output)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -print-file-name=${name}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${path} ${output})
  return(PROPAGATE ${output})
endfunction()

# Debian 12's runtime libraries are older than the compiler's, so programs load those by RUNPATH.
foreach(library libstdc++.so.6 libasan.so)
  waypost_find_runtime_library(${library} library_path)
  if(EXISTS ${library_path})
    cmake_path(GET library_path PARENT_PATH library_directory)
    list(APPEND CMAKE_BUILD_RPATH ${library_directory})
  endif()
endforeach()

if(WAYPOST_SANITIZE)
  add_compile_options(-fsanitize=${WAYPOST_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WAYPOST_SANITIZE})
endif()

# A unity build compiles each target as one file. That more than halves a clean build, as in CI, but
# one edit then recompiles its whole target. File-local names must differ within a target.
if(DEFINED ENV{WAYPOST_UNITY_BUILD})
  set(CMAKE_UNITY_BUILD $ENV{WAYPOST_UNITY_BUILD} CACHE BOOL "Compile each target as one file")
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-subobject-linkage)  # It takes every included source for a header.
endif()
