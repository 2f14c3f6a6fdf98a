waypost_library(waypost_test_disk SOURCES faulty_disk.cc DEPS SQLiteCpp)

# Debian keeps PostgreSQL's server programs off the PATH.
file(GLOB debian_postgres /usr/lib/postgresql/*/bin)
find_path(WAYPOST_POSTGRES_BIN_DIR initdb HINTS ${debian_postgres} PATHS ENV PATH)
waypost_library(waypost_test_postgres SOURCES postgres.cc DEPS waypost_test_files PkgConfig::pq)
target_compile_definitions(waypost_test_postgres
  PRIVATE WAYPOST_POSTGRES_BIN_DIR="${WAYPOST_POSTGRES_BIN_DIR}")

waypost_test(store_test
  SOURCES codec_test.cc compaction_test.cc open_test.cc postgres_test.cc store_test.cc
          store_model.cc
  DEPS waypost_store waypost_test_disk waypost_test_files waypost_test_model waypost_test_postgres)
