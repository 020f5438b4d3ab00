add_subdirectory(camera)
add_subdirectory(lights)
add_subdirectory(materials)
add_subdirectory(media)
