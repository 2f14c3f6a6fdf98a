set(deps waypost_client waypost_test_postgres waypost_test_support)
waypost_test(replicas_test SOURCES chaos_test.cc replicas_test.cc DEPS ${deps})
waypost_test(failover_test SOURCES failover_test.cc tcp_forwarder.cc DEPS ${deps})

add_executable(replica-latency latency_benchmark.cc)
target_link_libraries(replica-latency PRIVATE ${deps})
