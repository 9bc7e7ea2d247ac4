# LLVM's symbols stay undefined here, and come from the program that loads the plugin.
add_library(riptide-clang MODULE plugin.cpp)
set_target_properties(riptide-clang PROPERTIES PREFIX "")
target_link_libraries(riptide-clang PRIVATE riptide_llvm riptide_options llvm_headers)
riptide_limit_exports(riptide-clang llvmGetPassPluginInfo)
install(TARGETS riptide-clang LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
