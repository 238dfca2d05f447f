#include "tools/files/page.hpp"

#include "base/crypto.hpp"
#include "base/image/raster.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/files/text_file.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t block_bytes = 1 << 18;
constexpr size_t max_image_bytes = 8 << 20;

/// UTF-8 text, in memory or still in its file.
class Source {
 public:
  explicit Source(std::string text) : size(text.size()), buffer_(std::move(text)) {}
  Source(const os::OpenFile& file, size_t skipped)
      : size(file.info.size - skipped), fd_(file.fd.get()), skipped_(skipped) {}

  /// Valid until the next call.
  Result<std::string_view> at(uint64_t offset, size_t most) {
    if (fd_ < 0) return std::string_view(buffer_).substr(std::min(offset, size), most);
    buffer_ = TRY(os::read_at(fd_, skipped_ + offset, std::min(most, size - std::min(offset, size))));
    return buffer_;
  }

  /// Passes up to `lines` line ends from `offset` on. Returns where it got and how many it passed.
  Result<std::pair<uint64_t, uint64_t>> skip_lines(const Call& call, uint64_t offset, uint64_t lines) {
    uint64_t passed = 0;
    while (passed < lines) {
      std::string_view block = TRY(at(offset, block_bytes));
      if (block.empty()) break;
      if (call.should_stop())
        return fail(codes::deadline,
                    "The file is too large to reach that line in time. Use tail or sed in bash.");
      offset += block.size();
      if (const size_t count = text::count_newlines(block); passed + count < lines) {
        passed += count;
        continue;
      }
      for (; passed < lines; ++passed) text::take_until(block, '\n');
      offset -= block.size();
    }
    return std::pair(offset, passed);
  }

  Result<uint64_t> count_lines(const Call& call) {
    const uint64_t ends = TRY(skip_lines(call, 0, UINT64_MAX)).second;
    return ends + (size == 0 || TRY(at(size - 1, 1)) == "\n" ? 0 : 1);
  }

  bool is_in_memory() const { return fd_ < 0; }

  uint64_t size;

 private:
  int fd_ = -1;
  size_t skipped_ = 0;
  std::string buffer_;
};

/// How much of `text` fits, with a number before each line. It ends inside a line only if that is the first.
size_t fitting_bytes(std::string_view text, uint64_t first_line, uint64_t most_lines, size_t room) {
  std::string_view rest = text;
  size_t used = 0;
  size_t prefix = fmt::formatted_size("{}\t", first_line);
  uint64_t next_wider = 1;
  while (next_wider <= first_line) next_wider *= 10;
  for (uint64_t line = first_line; !rest.empty() && line - first_line < most_lines; ++line) {
    if (line == next_wider) {
      ++prefix;
      next_wider *= 10;
    }
    const size_t size = std::min(rest.find('\n'), rest.size() - 1) + 1;
    used += prefix + size;
    if (used > room && line == first_line) return text::head(text, room - prefix).size();
    if (used > room) break;
    rest.remove_prefix(size);
  }
  return text.size() - rest.size();
}

std::string numbered(std::string_view text, int64_t first_line) {
  std::string out;
  out.reserve(text.size() + (text.size() / 4) + 200);
  for (int64_t number = first_line; !text.empty(); ++number) {
    std::string_view line = text::take_until(text, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    const fmt::format_int digits(number);
    out.append(digits.data(), digits.size()).push_back('\t');
    out.append(line).push_back('\n');
  }
  return out;
}

/// Nothing if the source is still in its file and turns out not to be UTF-8.
Result<std::optional<Text<PageFacts>>> page_of(const Call& call, Source source, const PageRequest& request) {
  if (source.size == 0) return Text<PageFacts>{"[The file is empty.]"};
  int64_t first = std::max<int64_t>(request.offset, 1);
  if (request.offset < 0)
    first = std::max<int64_t>(1, static_cast<int64_t>(TRY(source.count_lines(call))) + request.offset + 1);
  const uint64_t line_start = TRY(source.skip_lines(call, 0, first - 1)).first;
  if (line_start >= source.size) {
    return fail(codes::invalid, "Line {} is past the end: the file has {} lines.", first,
                TRY(source.count_lines(call)));
  }
  const uint64_t start = line_start + request.column - 1;
  if (request.column > 1 && start >= TRY(source.skip_lines(call, line_start, 1)).first) {
    return fail(codes::invalid, "Column {} is past the end of line {}.", request.column, first);
  }
  const auto room =
      static_cast<size_t>(request.max_bytes.value_or(call.settings().security.max_output_bytes));
  const size_t lead = std::min(start, Redactor::margin);
  const std::string_view window = TRY(source.at(start - lead, lead + room + Redactor::margin));
  const size_t begin = text::character_start(window, lead);
  constexpr size_t room_for_note = 128;
  const size_t size = fitting_bytes(window.substr(begin), first, request.limit.value_or(INT64_MAX),
                                    room - std::min(room / 2, room_for_note));
  const std::string_view shown = window.substr(begin, size);
  if (!source.is_in_memory() && request.encoding.empty() && !text::is_utf8(shown)) return std::nullopt;

  const auto redactor = call.redactor();
  auto secrets = redactor->find(window.substr(0, begin + size + Redactor::margin));
  Text<PageFacts> page{secrets.empty()
                           ? numbered(shown, first)
                           : numbered(text::mask(window, std::move(secrets), begin, begin + size), first)};
  const bool ends_line = shown.ends_with('\n');
  const int64_t last = first + static_cast<int64_t>(text::count_newlines(shown)) - (ends_line ? 1 : 0);
  page.meta.start_line = first;
  page.meta.end_line = last;
  const uint64_t end = start - lead + begin + size;
  if (end >= source.size) return page;
  page.meta.next_offset = ends_line ? last + 1 : last;
  const std::string whole = source.is_in_memory() ? fmt::format("{} lines", TRY(source.count_lines(call)))
                                                  : fmt::format("{} bytes", source.size);
  if (ends_line) {
    page.text += fmt::format("[The file has {}. Continue with offset {}.]", whole, last + 1);
  } else {
    page.meta.next_column = static_cast<int64_t>(end - line_start) + 1;
    page.text += fmt::format("[Line {0} is cut here. Continue with offset {0} and column {1}.]", last,
                             end - line_start + 1);
  }
  return page;
}

Result<Text<PageFacts>> read_any(Call& call, const std::string& real, const PageRequest& request) {
  const os::OpenFile file = TRY(os::open_file(real));
  std::string start = TRY(os::read_at(file.fd.get(), 0, std::min(file.info.size, block_bytes)));
  if (const std::string_view type = image::type_of(start); !type.empty()) {
    if (file.info.size > max_image_bytes) {
      return fail(codes::too_large, "The picture has {} bytes, and the limit is {}. Scale a copy down first.",
                  file.info.size, max_image_bytes);
    }
    return Text<PageFacts>{fmt::format("[{}: {}, {} bytes]", real, type, file.info.size),
                           {},
                           mcp::Image{std::string(type), crypto::base64(TRY(file.read_all()))}};
  }
  const text::Encoding marked = text::marked_encoding(start);
  const bool is_whole = start.size() == file.info.size;
  const bool seems_utf8 = marked.is_utf8() && !text::looks_binary(start) &&
                          text::is_utf8(is_whole ? start : text::whole_characters(start));
  if (request.encoding.empty() ? seems_utf8 : TRY(text::detect_encoding(start, request.encoding)).is_utf8()) {
    Source source =
        is_whole ? Source(TRY(text::decode(std::move(start), marked))) : Source(file, marked.bom.size());
    // A file too large to convert that starts as UTF-8 is taken for that, stray bytes and all.
    PageRequest settled = request;
    if (!check_file_size(call, real, file.info.size)) settled.encoding = "UTF-8";
    if (auto page = TRY(page_of(call, std::move(source), settled))) return std::move(*page);
  } else if (text::looks_binary(start)) {
    TRY(text::detect_encoding(start, request.encoding));  // says so before the size is found too large
  }
  TextFile loaded = TRY(TextFile::load(call, real, request.encoding));
  if (request.encoding.empty() && loaded.encoding.bom.empty() && !loaded.encoding.is_utf8()) {
    call.notes.push_back(fmt::format("Read as {}. If that is wrong, pass encoding.", loaded.encoding.name));
  }
  return page_of_text(call, std::move(loaded.text), request);
}

}  // namespace

Result<Text<PageFacts>> read_page(Call& call, const std::string& real, const PageRequest& request) {
  auto page = read_any(call, real, request);
  if (page) page->meta.path = real;
  return page;
}

Result<Text<PageFacts>> page_of_text(const Call& call, std::string text, const PageRequest& request) {
  return TRY(page_of(call, Source(std::move(text)), request)).value_or(Text<PageFacts>{});
}

}  // namespace deskhand::tools
