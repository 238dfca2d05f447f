# Bundles the TypeScript that the program embeds.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)
set(web ${CMAKE_CURRENT_LIST_DIR}/web)
set(bundled ${PROJECT_BINARY_DIR}/web)
set(assets index.html app.js app.css icon.svg panel.html)
list(TRANSFORM assets PREPEND ${bundled}/)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)

add_custom_command(OUTPUT ${web}/node_modules/.package-lock.json DEPENDS ${web}/package-lock.json
  COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund WORKING_DIRECTORY ${web})
add_custom_target(bundler DEPENDS ${web}/node_modules/.package-lock.json)
add_dependencies(tools bundler)
add_dependencies(transport bundler)
add_custom_command(OUTPUT ${assets} COMMENT "Bundling the dashboard"
  DEPENDS ${web_sources} ${web}/build.mjs ${web}/node_modules/.package-lock.json
  COMMAND ${NODE} ${web}/build.mjs ${bundled})

function(embed source)
  set_source_files_properties(${source} PROPERTIES
    OBJECT_DEPENDS "${ARGN}" COMPILE_DEFINITIONS DESKHAND_BUNDLED="${bundled}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()
embed(transport/dashboard/assets.cpp ${assets})

# The script that the browser tools run in a page.
file(GLOB page_sources CONFIGURE_DEPENDS tools/browser/in-page/*.ts)
add_custom_command(OUTPUT ${bundled}/in-page.js DEPENDS ${page_sources} ${web}/node_modules/.package-lock.json
  COMMAND ${web}/node_modules/.bin/esbuild ${PROJECT_SOURCE_DIR}/tools/browser/in-page/main.ts --bundle --minify
    --global-name=script --log-level=warning --outfile=${bundled}/in-page.js)
embed(tools/browser/script.cpp ${bundled}/in-page.js)

file(GLOB_RECURSE skill_sources CONFIGURE_DEPENDS tools/skills/runtime/* tools/skills/bundled/* tools/skills/*.mjs)
add_custom_command(OUTPUT ${bundled}/skills.json DEPENDS ${skill_sources} ${web}/node_modules/.package-lock.json
  COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/tools/skills/bundle.mjs ${web}/node_modules ${bundled}/skills.json)
embed(tools/skills/runtime.cpp ${bundled}/skills.json)
