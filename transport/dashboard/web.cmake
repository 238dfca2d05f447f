# Bundles web/, for assets.cpp to embed.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)
set(web ${CMAKE_CURRENT_LIST_DIR}/web)
set(bundled ${PROJECT_BINARY_DIR}/web)
set(assets index.html app.js app.css icon.svg panel.html)
list(TRANSFORM assets PREPEND ${bundled}/)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)

add_custom_command(OUTPUT ${web}/node_modules/.package-lock.json DEPENDS ${web}/package-lock.json
  COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund WORKING_DIRECTORY ${web})
add_custom_command(OUTPUT ${assets} COMMENT "Bundling the dashboard"
  DEPENDS ${web_sources} ${web}/build.mjs ${web}/node_modules/.package-lock.json
  COMMAND ${NODE} ${web}/build.mjs ${bundled})
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/assets.cpp PROPERTIES
  OBJECT_DEPENDS "${assets}" COMPILE_DEFINITIONS DESKHAND_WEB="${bundled}" SKIP_PRECOMPILE_HEADERS ON)
