waypost_library(waypost_heavy_work SOURCES heavy_work.cc DEPS waypost_client)

waypost_test(operations_test
  SOURCES access_test.cc overload_test.cc settings_test.cc status_test.cc tls_test.cc
  DEPS waypost_heavy_work waypost_raw_client waypost_service_fixture waypost_services)

waypost_test(resource_test
  SOURCES availability_test.cc memory_stress_test.cc memory_test.cc resource_support.cc
          restart_test.cc
  DEPS waypost_heavy_work waypost_raw_client waypost_service_fixture)

waypost_test(log_test SOURCES log_test.cc DEPS waypost_transport)

# Not a test: it prints figures.
add_executable(overload_benchmark overload_benchmark.cc)
target_link_libraries(overload_benchmark PRIVATE waypost_heavy_work waypost_test_support
                                                 absl::str_format absl::synchronization)
set_target_properties(overload_benchmark PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
