find_package(OpenSSL 3 REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

waypost_library(waypost_http
  SOURCES channel_call.cc connection.cc csrf.cc gateway.cc http_server.cc json_reader.cc
          merge.cc session.cc tls.cc
  DEPS waypost_base waypost_json absl::statusor absl::strings gRPC::grpc++ OpenSSL::SSL protobuf::libprotobuf
       PkgConfig::httplib PkgConfig::rapidjson Threads::Threads)

target_link_libraries(waypost-server PRIVATE waypost_http)
