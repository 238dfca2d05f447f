#include "tools/search/grep.hpp"

#include "base/text/encoding.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/search/line_finder.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t most_files_per_batch = 48;
/// Fewer are done before a thread has started.
constexpr size_t files_done_alone = 16;
constexpr size_t first_read_bytes = 1 << 17;
/// A large file is searched in pieces, each read with enough around it for context lines.
constexpr size_t piece_bytes = 4 << 20;
constexpr size_t piece_margin = 1 << 17;
constexpr size_t window_bytes = 400;

struct Batch {
  std::span<const Tree::File> files;
  GrepResult result;
  size_t matches = 0;
};

/// One thread's state.
class Searcher {
 public:
  Searcher(const Call& call, const Tree& tree, const GrepQuery& query, const LineFinder& finder)
      : call_(call), tree_(tree), query_(query), finder_(finder) {}

  void search(Batch& batch) {
    batch_ = &batch;
    const tree::Folder* opened = nullptr;
    Result<os::Fd> folder;
    for (const Tree::File& file : batch.files) {
      if (file.entry->kind != os::Kind::file || is_full()) continue;
      if (std::exchange(opened, file.folder) != file.folder) folder = os::open_folder(opened->real);
      file_ = &file;
      line_ = 1;
      last_shown_ = 0;
      ++batch.result.files_searched;
      const Result<> searched = folder ? search_file(*folder) : std::unexpected(folder.error());
      if (!searched) skip(searched.error().code);
    }
  }

 private:
  /// One more than is wanted shows that there are more.
  bool is_full() const { return std::cmp_greater(batch_->matches, query_.most_matches); }

  void skip(std::string_view code) {
    batch_->result.skipped.push_back({tree_.shown(*file_), std::string(code)});
  }

  Result<> search_file(const os::Fd& folder) {
    const os::OpenFile file = TRY(os::open_file(file_->entry->name, folder));
    if (file.info.has_other_names()) {
      const auto guard = call_.paths().guard_of_other_name(file.info);
      if (call_.context.workspace || (guard && guard->access < os::Access::read_only))
        return fail("HARDLINK_DENIED", "");
    }
    TRY(os::read_into(buffer_, file.fd.get(), 0, std::min(file.info.size, first_read_bytes)));
    if (text::looks_binary(buffer_)) return fail(codes::not_text, "");
    const text::Encoding marked = text::marked_encoding(buffer_);
    if (file.info.size > piece_bytes && marked.is_utf8() && text::is_utf8(text::whole_characters(buffer_)))
      return search_pieces(file, marked.bom.size());
    if (file.info.size >
        std::max(piece_bytes, static_cast<size_t>(call_.settings().security.max_file_size_bytes)))
      return search_pieces(file, 0);
    if (buffer_.size() < file.info.size) TRY(os::read_into(buffer_, file.fd.get(), 0, file.info.size));
    // In every encoding without a mark, ASCII is itself; so a plain query that misses needs no decoding.
    if (marked.bom.empty() && is_plain_ && !has_match(buffer_)) return {};
    if (!marked.bom.empty() || !text::is_utf8(buffer_)) decode();
    search_text(buffer_, 0, buffer_.size());
    return {};
  }

  bool has_match(std::string_view text) const {
    bool found = false;
    finder_.find(text, 0, [&](const LineFinder::Hit&) { return !(found = true); });
    return found;
  }

  void decode() {
    const auto encoding = text::detect_encoding(buffer_, query_.encoding);
    auto decoded = encoding ? text::decode(buffer_, *encoding) : std::unexpected(encoding.error());
    if (decoded) {
      buffer_ = std::move(*decoded);
    } else if (!text::is_ascii(query_.text)) {
      skip(codes::encoding);
    }
  }

  Result<> search_pieces(const os::OpenFile& file, size_t first) {
    for (uint64_t at = first; at < file.info.size && !is_full();) {
      if (call_.should_stop()) return fail(codes::deadline, "");
      const size_t lead = std::min(at - first, piece_margin);
      TRY(os::read_into(buffer_, file.fd.get(), at - lead, lead + piece_bytes + piece_margin));
      if (buffer_.size() <= lead) break;
      const size_t end = std::min(buffer_.size(), lead + piece_bytes);
      search_text(buffer_, lead, end);
      at += end - lead;
    }
    return {};
  }

  /// Reports the matches that begin from `from` to `to`. `line_` is the number of the line at `from`, then at
  /// `to`.
  void search_text(std::string_view text, size_t from, size_t to) {
    size_t counted = from;
    finder_.find(text, from, [&](const LineFinder::Hit& hit) {
      if (hit.match_begin >= to && to < text.size()) return false;
      const size_t at = std::max(hit.line_begin, from);
      line_ += static_cast<int64_t>(text::count_newlines(text.substr(counted, at - counted)));
      counted = at;
      report(text, hit);
      return !is_full();
    });
    if (to < text.size())
      line_ += static_cast<int64_t>(text::count_newlines(text.substr(counted, to - counted)));
  }

  void report(std::string_view text, const LineFinder::Hit& hit) {
    auto& lines = batch_->result.lines;
    // What was shown as context of the match before is shown again from here on.
    while (last_shown_ >= line_ && !lines.back().is_match) {
      lines.pop_back();
      --last_shown_;
    }
    if (last_shown_ >= line_) return;  // a very long line, met in two pieces
    ++batch_->matches;
    size_t begin = hit.line_begin;
    int64_t number = line_;
    for (; begin > 0 && number > std::max(line_ - query_.context_before, last_shown_ + 1); --number) {
      begin = text.substr(0, begin - 1).rfind('\n') + 1;
    }
    for (; number <= line_ + query_.context_after && begin < text.size(); ++number) {
      const size_t end = std::min(text.find('\n', begin), text.size());
      const size_t stop = end > begin && text[end - 1] == '\r' ? end - 1 : end;
      lines.push_back({tree_.shown(*file_), number,
                       window(text, begin, stop, number == line_ ? hit.match_begin : begin),
                       number == line_});
      last_shown_ = number;
      begin = end + 1;
    }
  }

  std::string window(std::string_view text, size_t begin, size_t end, size_t focus) const {
    const size_t from =
        end - begin <= window_bytes
            ? begin
            : text::character_start(text, std::max(begin + (window_bytes / 4), focus) - (window_bytes / 4));
    const size_t to = from + text::head(text.substr(from, end - from), window_bytes).size();
    return fmt::format("{}{}{}", from > begin ? "…" : "", call_.redactor()->apply(text, from, to),
                       to < end ? "…" : "");
  }

  const Call& call_;
  const Tree& tree_;
  const GrepQuery& query_;
  const LineFinder& finder_;
  const bool is_plain_ = !query_.is_regex && text::is_ascii(query_.text);
  Batch* batch_ = nullptr;
  const Tree::File* file_ = nullptr;
  std::string buffer_;
  int64_t line_ = 1;
  int64_t last_shown_ = 0;
};

GrepResult gather(std::vector<Batch>& batches, const GrepQuery& query) {
  GrepResult all;
  int64_t matches = 0;
  for (Batch& batch : batches) {
    all.files_searched += batch.result.files_searched;
    std::ranges::move(batch.result.skipped, std::back_inserter(all.skipped));
    for (GrepLine& line : batch.result.lines) {
      all.has_more = all.has_more || (line.is_match && ++matches > query.most_matches);
      if (!all.has_more) all.lines.push_back(std::move(line));
    }
  }
  // The context before a match that is left out goes too.
  const auto last =
      std::find_if(all.lines.rbegin(), all.lines.rend(), [](const GrepLine& line) { return line.is_match; });
  const auto stray = std::find_if(last.base(), all.lines.end(), [&](const GrepLine& line) {
    return line.path != last->path || line.number > last->number + query.context_after;
  });
  all.lines.erase(stray, all.lines.end());
  return all;
}

}  // namespace

Task<GrepResult> grep(Call& call, std::string root, WalkFilter filter, GrepQuery query,
                      std::string shown_from) {
  const LineFinder finder = CO_TRY(LineFinder::compile(query.text, query.is_regex, query.ignore_case));
  CO_TRY(text::detect_encoding("", query.encoding));
  // The index knows files by their bytes, and in a named encoding ASCII may be other bytes.
  if (query.encoding.empty()) filter.holds_one_of = finder.required_strings();
  Tree tree = CO_TRY(co_await walk(call, std::move(root), std::move(filter)));
  if (!shown_from.empty()) tree.root = std::move(shown_from);
  call.context.policy->learn_dotenv(tree.dotenv_files);
  std::vector<Batch> batches;
  const size_t files = tree.files.size();
  const size_t per_batch = std::clamp<size_t>(files / (8 * core_count()), 1, most_files_per_batch);
  for (size_t at = 0; at < files; at += per_batch)
    batches.push_back({std::span(tree.files).subspan(at, std::min(per_batch, files - at))});
  // Batches are taken in order and always finished, so stopping early still gives the first matches.
  std::atomic<size_t> next = 0;
  std::atomic<size_t> matches = 0;
  const auto work = [&] {
    Searcher searcher(call, tree, query, finder);
    for (size_t index = 0; std::cmp_less_equal(matches.load(), query.most_matches) && !call.should_stop() &&
                           (index = next++) < batches.size();) {
      searcher.search(batches[index]);
      matches += batches[index].matches;
    }
  };
  if (files > files_done_alone) {
    on_all_cores(work);
  } else {
    work();
  }
  tree.is_partial = tree.is_partial || call.should_stop();
  GrepResult all = gather(batches, query);
  all.tree = std::move(tree);
  co_return all;
}

}  // namespace deskhand::tools
