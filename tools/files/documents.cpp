#include "tools/files/documents.hpp"

#include "base/text/strings.hpp"
#include "tools/shell/step.hpp"

namespace deskhand::tools {
namespace {

struct Converter {
  std::string_view suffix;
  /// "@" stands for the file.
  std::string_view command;
  std::string_view package;
};

constexpr auto converters =
    std::to_array<Converter>({{".pdf", "pdftotext -layout -enc UTF-8 @ -", "poppler-utils"},
                              {".docx", "docx2txt @ -", "docx2txt"},
                              {".xlsx", "xlsx2csv --all @", "xlsx2csv"}});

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
  // docx2txt puts the file's name in a shell command, so it gets a name of ours.
  JobOrder order{
      {.arguments = {"/bin/sh", "-c",
                     fmt::format(R"(exec {} 3<"$0")", text::replace_all(converter.command, "@", "/dev/fd/3")),
                     real},
       .folder = "/"}};
  const std::string_view program = converter.command.substr(0, converter.command.find(' '));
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
