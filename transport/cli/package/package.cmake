# What `cmake --install` and the .deb hold.
include(GNUInstallDirs)
set(package ${CMAKE_CURRENT_LIST_DIR})
set(made ${PROJECT_BINARY_DIR}/share)

add_custom_command(TARGET deskhand POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${made}
  COMMAND deskhand man | gzip -9n > ${made}/deskhand.1.gz
  COMMAND deskhand completion bash > ${made}/deskhand
  COMMAND deskhand completion zsh > ${made}/_deskhand
  COMMAND deskhand completion fish > ${made}/deskhand.fish)

install(TARGETS deskhand)
install(FILES ${made}/deskhand.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/deskhand DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${made}/_deskhand DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${made}/deskhand.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES ${package}/apparmor-profile DESTINATION ${CMAKE_INSTALL_DATADIR}/deskhand)
install(FILES README.md CHANGELOG.md SECURITY.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Deskhand authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MCP gateway to this computer, behind a sandbox and an audit log")
set(CPACK_PACKAGE_DESCRIPTION "Deskhand lets ChatGPT, or any MCP client, work with files, the shell, git,
coding agents and other MCP servers, under rules that the kernel enforces.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, ca-certificates, git, libcurl4")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "adb, chromium, docx2txt, espeak-ng, ffmpeg, gh, nodejs, poppler-utils, wl-clipboard | xclip, xdg-utils, xlsx2csv")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${package}/postinst ${package}/prerm)
set(CPACK_STRIP_FILES ON)
include(CPack)
