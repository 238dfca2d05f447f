#pragma once

#include "config/home.hpp"

/// Programs of the owner's session. They run outside the sandbox, so only ones that callers cannot change.
namespace deskhand::transport::cli {

/// `words` starts with the program's name.
Result<> run_trusted(const Home& home, std::vector<std::string> words, std::string_view input = {});

bool copy_to_clipboard(const Home& home, std::string_view text);
bool open_in_browser(const Home& home, const std::string& url);

}  // namespace deskhand::transport::cli
