waypost_test(common_test SOURCES json_writer_test.cc DEPS waypost_json)
