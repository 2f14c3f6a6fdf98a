# Checks on the structure of the source.

add_custom_target(waypost_layer_check ALL
                  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_DIR}/CheckLayers.cmake
                  COMMENT "Checking the layers")

# Compiles each header alone, unless a source of the same name already includes it first. Not part
# of the default build.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS common/*.h server/*.h client/*.h cli/*.h)
file(GLOB_RECURSE included_first CONFIGURE_DEPENDS common/*.cc server/*.cc client/*.cc cli/*.cc)
list(TRANSFORM included_first REPLACE "cc$" "h")
list(REMOVE_ITEM headers ${included_first})
add_library(waypost_header_check OBJECT EXCLUDE_FROM_ALL ${headers})
set_source_files_properties(${headers} PROPERTIES LANGUAGE CXX)
set_target_properties(waypost_header_check PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(waypost_header_check PRIVATE -O0)
target_link_libraries(waypost_header_check PRIVATE waypost_commands waypost_http waypost_transport)
