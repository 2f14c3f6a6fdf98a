# Messages as text, for the CLI and the server. The client library uses only headers from here.

pkg_check_modules(rapidjson REQUIRED IMPORTED_TARGET GLOBAL RapidJSON)
waypost_library(waypost_json
  SOURCES json_reader.cc json_writer.cc text.cc
  DEPS absl::function_ref absl::status absl::statusor absl::strings protobuf::libprotobuf PkgConfig::rapidjson)
