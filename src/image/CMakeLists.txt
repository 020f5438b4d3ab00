find_package(OpenImageIO REQUIRED GLOBAL)
find_package(OpenEXR REQUIRED GLOBAL)
find_package(PNG REQUIRED GLOBAL)
find_package(libjpeg-turbo REQUIRED GLOBAL)
find_package(TIFF REQUIRED GLOBAL)
find_package(OpenColorIO REQUIRED)
find_package(OpenImageDenoise REQUIRED)
find_package(nlohmann_json REQUIRED GLOBAL)
motu_library(image motu_base)
target_link_libraries(motu_image PRIVATE OpenImageIO::OpenImageIO OpenEXR::OpenEXR PNG::PNG TIFF::TIFF OpenColorIO::OpenColorIO TBB::tbb
                                         libjpeg-turbo::turbojpeg nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# Only its header: the denoiser is loaded when it is used.
target_include_directories(motu_image SYSTEM PRIVATE $<TARGET_PROPERTY:OpenImageDenoise,INTERFACE_INCLUDE_DIRECTORIES>)
