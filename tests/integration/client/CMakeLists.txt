waypost_test(client_test SOURCES client_test.cc DEPS waypost_client waypost_test_support)
waypost_test(game_client_test
  SOURCES game_client_test.cc game_server_test.cc replicas_test.cc
  DEPS waypost_service_fixture waypost_services)
add_dependencies(game_client_test game_server)
