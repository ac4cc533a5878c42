# rgbdseg::rgbdseg: one static library, which holds the core and the shipped model, and one header.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(model ${PROJECT_SOURCE_DIR}/python/rgbdseg/models/objects.npz)
set(embed ${CMAKE_CURRENT_LIST_DIR}/embed_arrays.cmake)
add_custom_command(OUTPUT ${generated}/objects_arrays.inc DEPENDS ${model} ${embed} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DARCHIVE=${model} -DOUTPUT=${generated}/objects_arrays.inc -P ${embed})

add_library(rgbdseg STATIC cpp/library/segment.cpp cpp/library/shipped_model.cpp
                           ${generated}/objects_arrays.inc $<TARGET_OBJECTS:rgbdseg_core>)
add_library(rgbdseg::rgbdseg ALIAS rgbdseg)
target_compile_features(rgbdseg PUBLIC cxx_std_17)
target_include_directories(rgbdseg PRIVATE ${generated}
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(rgbdseg PRIVATE $<BUILD_INTERFACE:rgbdseg_core> Threads::Threads)
set_target_properties(rgbdseg PROPERTIES POSITION_INDEPENDENT_CODE ON)

# All is installed from the build folder, which outlives the sources that pip unpacks for a wheel.
file(STRINGS python/rgbdseg/_base/versions.py version REGEX "^__version__")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
write_basic_package_version_file(${generated}/rgbdsegConfigVersion.cmake
  VERSION ${version} COMPATIBILITY SameMinorVersion)
configure_file(cmake/rgbdsegConfig.cmake ${generated} COPYONLY)
configure_file(include/rgbdseg/rgbdseg.hpp ${generated} COPYONLY)

set(component COMPONENT library)
if(for_wheel)
  list(APPEND component EXCLUDE_FROM_ALL)
endif()
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/rgbdseg)
install(TARGETS rgbdseg EXPORT rgbdsegTargets ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR} ${component})
install(EXPORT rgbdsegTargets NAMESPACE rgbdseg:: DESTINATION ${package} ${component})
install(FILES ${generated}/rgbdsegConfig.cmake ${generated}/rgbdsegConfigVersion.cmake
  DESTINATION ${package} ${component})
install(FILES ${generated}/rgbdseg.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/rgbdseg ${component})
