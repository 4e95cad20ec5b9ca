# libcalibval.a: one object that holds the library with its hidden dependencies, in which only the
# calibval_ names stay global. Hiding and wrapping act at link time, so they are done here first.
function(calibval_add_static_library)
  set(merged ${CMAKE_CURRENT_BINARY_DIR}/calibval.o)
  add_custom_command(OUTPUT ${merged}
    COMMAND ${CMAKE_LINKER} -r -d ${CALIBVAL_WRAP_FLAGS} -o ${merged} ${ARGN} ${CALIBVAL_HIDDEN_LIBRARIES}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=calibval_* ${merged}
    DEPENDS ${ARGN} COMMAND_EXPAND_LISTS VERBATIM COMMENT "Merging the static library")
  add_library(calibval_static STATIC ${merged})
  add_library(calibval::static ALIAS calibval_static)
  add_dependencies(calibval_static ${calibval_object_targets})
  set_target_properties(calibval_static PROPERTIES OUTPUT_NAME calibval EXPORT_NAME static LINKER_LANGUAGE C)
  target_include_directories(calibval_static INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(calibval_static INTERFACE ${CALIBVAL_SHARED_LIBRARIES} pthread m)
endfunction()
