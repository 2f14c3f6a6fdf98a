waypost_library(waypost_test_files SOURCES files.cc DEPS GTest::gmock)
find_package(OpenSSL 3 REQUIRED)
waypost_library(waypost_test_certificates SOURCES certificates.cc DEPS GTest::gmock OpenSSL::Crypto)
waypost_library(waypost_test_support
  SOURCES process.cc run.cc server_process.cc
  DEPS waypost_test_files)

# Set for one file each, so that the compiler's cache serves the rest in any checkout.
set_property(SOURCE files.cc PROPERTY COMPILE_DEFINITIONS
             WAYPOST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_property(SOURCE process.cc PROPERTY COMPILE_DEFINITIONS
             WAYPOST_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

# Building a test builds the programs that it runs. Unlike add_dependencies, this lets the test
# compile meanwhile.
set_property(TARGET waypost_test_support PROPERTY INTERFACE_LINK_DEPENDS
             $<TARGET_FILE:waypost> $<TARGET_FILE:waypost-server>)
