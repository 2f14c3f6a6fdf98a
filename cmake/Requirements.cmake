# Included before cmake_minimum_required, so it must parse on old versions of CMake.

# waypost_require_version(NAME FOUND_VERSION MINIMUM_VERSION)
function(waypost_require_version name found_version minimum_version)
  if(found_version VERSION_LESS minimum_version)
    # The leading space stops CMake from wrapping the line.
    message(FATAL_ERROR " Waypost needs ${name} ${minimum_version} or later, found ${found_version}:"
                        " see \"Toolchain\" in docs/install.md to get it from conda-forge.")
  endif()
endfunction()
