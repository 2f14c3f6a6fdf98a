# A project that uses the client library. scripts/check-packages copies it out of the checkout,
# with examples/quick_start.cc.
cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

if(WAYPOST_URL)
  include(FetchContent)
  FetchContent_Declare(Waypost GIT_REPOSITORY ${WAYPOST_URL} GIT_TAG ${WAYPOST_COMMIT})
  FetchContent_MakeAvailable(Waypost)
else()
  find_package(Waypost 0.1 REQUIRED)
endif()

add_executable(consumer quick_start.cc)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Werror)
target_link_libraries(consumer PRIVATE Waypost::client)
