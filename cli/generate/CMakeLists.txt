waypost_library(waypost_city
  SOURCES band_layout.cc chunk.cc city.cc square_layout.cc
  DEPS waypost_messages absl::status absl::statusor absl::strings)
