waypost_test(city_test SOURCES city_test.cc DEPS waypost_city)
