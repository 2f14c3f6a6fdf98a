find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Parsing these takes half of a test's compile time. The linter's build does not precompile them,
# and so finds a missing #include.
add_compile_options(-pthread)  # Some dependencies add it, and the flags must match.
add_library(waypost_test_headers OBJECT support/precompiled_headers.cc)
target_link_libraries(waypost_test_headers PRIVATE GTest::gmock)
target_precompile_headers(waypost_test_headers PRIVATE
  <algorithm> <chrono> <filesystem> <fstream> <functional> <map> <random> <ranges> <set> <thread>
  <absl/container/flat_hash_map.h> <absl/status/statusor.h> <absl/strings/str_format.h>
  <absl/strings/str_split.h> <absl/time/clock.h> <gmock/gmock.h>
  <google/protobuf/generated_message_reflection.h> <google/protobuf/map_field_inl.h>)

add_subdirectory(support)
add_subdirectory(unit/server)
add_subdirectory(unit/cli)
add_subdirectory(unit/common)
add_subdirectory(integration/client)
add_subdirectory(integration/end_to_end)
add_subdirectory(integration/http)
add_subdirectory(integration/limits)
add_subdirectory(integration/load)
add_subdirectory(integration/operations)
add_subdirectory(integration/replicas)
