#include "tools/files/documents.hpp"

#include "actors/job/step.hpp"
#include "base/text/strings.hpp"

namespace deskhand::tools {
namespace {

struct Converter {
  std::string_view suffix;
  std::string_view program;
  std::string_view package;
  /// A script that finds the file at /dev/fd/3, since some converters put its name in a shell command.
  std::string_view script;
};

constexpr auto converters = std::to_array<Converter>({
    {".pdf", "pdftotext", "poppler-utils", "pdftotext -layout -enc UTF-8 /dev/fd/3 -"},
    // docx2txt misses a paragraph whose tag has no attribute.
    {".docx", "docx2txt", "docx2txt",
     R"(d=$(mktemp -d) && trap 'rm -rf "$d"' EXIT && unzip -qq -d "$d" /dev/fd/3 -x 'word/media/*' 2>/dev/null;
sed -i 's/<w:p>/<w:p >/g' "$d/word/document.xml" && docx2txt "$d" -)"},
    {".xlsx", "xlsx2csv", "xlsx2csv", "xlsx2csv --all /dev/fd/3"},
});

const Converter* converter_for(std::string_view path) {
  const std::string end = text::ascii_lower(path.substr(path.size() - std::min<size_t>(path.size(), 5)));
  const auto* found = std::ranges::find_if(
      converters, [&](const Converter& converter) { return end.ends_with(converter.suffix); });
  return found == converters.end() ? nullptr : found;
}

}  // namespace

bool is_document(std::string_view path) {
  return converter_for(path) != nullptr;
}

Task<Text<PageFacts>> read_document(Call& call, std::string real, PageRequest request) {
  const Converter& converter = *converter_for(real);
  CO_TRY(os::open_file(real));
  JobOrder order{{.arguments = {"/bin/sh", "-c", fmt::format(R"(exec 3<"$0"; {})", converter.script), real},
                  .folder = "/"}};
  const std::string_view program = converter.program;
  if (os::find_program(program, call.snapshot().program_environment.at("PATH")).empty()) {
    co_return fail(codes::not_text, "Reading a {} file takes {}. The owner can install the package {}.",
                   converter.suffix, program, converter.package);
  }
  std::string text = CO_TRY(output_of(CO_TRY(co_await run_step(call, std::move(order), codes::not_text))));
  std::erase(text, '\f');
  if (text::trim(text).empty()) co_return fail(codes::not_text, "{} holds no text; it may be a scan.", real);
  auto page = page_of_text(call, std::move(text), request);
  if (page) page->meta.path = real;
  co_return page;
}

}  // namespace deskhand::tools
