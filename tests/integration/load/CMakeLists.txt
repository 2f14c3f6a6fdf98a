waypost_test(load_test
  SOURCES parts_test.cc server_test.cc
  DEPS waypost_load waypost_test_support protobuf::libprotobuf)
