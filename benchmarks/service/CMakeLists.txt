# Benchmarks of the whole service. Each starts a real waypost-server on loopback.

waypost_library(waypost_samples SOURCES samples.cc DEPS waypost_client)

add_executable(waypost-sweep
  sweep.cc sweep_bench.cc sweep_call.cc sweep_clients.cc sweep_grpc.cc sweep_http.cc
  sweep_report.cc sweep_rows.cc)
target_link_libraries(waypost-sweep PRIVATE waypost_samples waypost_test_support absl::str_format
                                            absl::synchronization CLI11::CLI11 gRPC::grpc++
                                            PkgConfig::httplib)

add_executable(waypost-wire wire.cc)
target_link_libraries(waypost-wire PRIVATE waypost_allocator waypost_client waypost_formats
                                           waypost_services waypost_test_support absl::str_format
                                           absl::synchronization)

add_executable(waypost-endurance
  endurance.cc endurance_checks.cc endurance_edits.cc endurance_memory.cc endurance_model.cc
  endurance_queries.cc endurance_writes.cc)
target_link_libraries(waypost-endurance PRIVATE waypost_samples waypost_test_support CLI11::CLI11
                                                PkgConfig::httplib absl::str_format
                                                absl::synchronization)
