# SQLiteCpp's package file links SQLite::SQLite3, a target name that CMake deprecates.
find_package(SQLite3 REQUIRED GLOBAL)
set_property(TARGET SQLite::SQLite3 PROPERTY DEPRECATION)
find_package(SQLiteCpp CONFIG REQUIRED GLOBAL)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET GLOBAL libpq)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

waypost_library(waypost_store
  SOURCES codec.cc compaction.cc compaction_plan.cc data_directory.cc open.cc
          postgres_connection.cc postgres_log.cc postgres_loose.cc postgres_pool.cc
          postgres_schema.cc postgres_store.cc postgres_url.cc postgres_writer.cc
          sql_connection.cc sql_store.cc sql_tables.cc
          sqlite_connection.cc sqlite_file.cc sqlite_store.cc sqlite_writer.cc
  DEPS waypost_kind_adapters absl::cleanup absl::str_format protobuf::libprotobuf SQLiteCpp PkgConfig::pq
       PkgConfig::xxhash PkgConfig::zstd)
