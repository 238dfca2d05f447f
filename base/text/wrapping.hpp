#pragma once

#include <string>
#include <vector>

/// Breaking text where its language allows, by ICU's rules.
namespace deskhand::text {

/// A wide character, as in Japanese, counts twice.
size_t columns_of(std::string_view text);

/// Into as few lines as fit, of even lengths.
std::vector<std::string> wrap(std::string_view text, size_t most_columns);
std::vector<std::string> sentences_of(std::string_view text);

}  // namespace deskhand::text
