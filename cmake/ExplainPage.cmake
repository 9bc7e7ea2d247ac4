# Embeds the files of the HTML report in riptide_explain, as the strings before and after the report's data.
block()
  set(directory ${PROJECT_SOURCE_DIR}/src/explain/page)
  foreach(name style.css model.js lines.js plot.js inspector.js main.js page.html)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${directory}/${name})
    file(READ ${directory}/${name} ${name})
  endforeach()
  set(data [[)page";
const char riptide::explain::kPageEnd[] = R"page(]])
  string(CONFIGURE "${page.html}" page @ONLY)
  file(CONFIGURE OUTPUT explain_page.cpp @ONLY CONTENT [[#include "explain/page.h"
const char riptide::explain::kPageStart[] = R"page(@page@)page";
]])
  target_sources(riptide_explain PRIVATE ${PROJECT_BINARY_DIR}/explain_page.cpp)
endblock()
