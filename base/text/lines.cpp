#include "base/text/lines.hpp"

#include "base/text/strings.hpp"

namespace deskhand::text {

constexpr size_t kept_bytes = 100;

void LineSplitter::feed(std::string_view bytes) {
  buffer_.erase(0, start_);
  searched_ -= std::exchange(start_, 0);
  has_ended_ = bytes.empty();
  buffer_ += has_ended_ ? std::string_view(&ending_, 1) : bytes;
}

std::optional<LineSplitter::Line> LineSplitter::next() {
  for (size_t end = 0; (end = buffer_.find(ending_, searched_)) != std::string::npos;) {
    const std::string_view text = std::string_view(buffer_).substr(start_, end - start_);
    start_ = searched_ = end + 1;
    if (dropped_.empty() && text.size() > limit_) dropped_ = text.substr(0, kept_bytes);
    if (!dropped_.empty())
      return Line{
          std::exchange(dropped_, {}).append(text.substr(text.size() - std::min(text.size(), kept_bytes))),
          true};
    if (text::trim(text).empty()) continue;
    if (text.size() < 1 << 16 || text.size() + 1 < buffer_.size()) return Line{std::string(text)};
    // A large line usually comes alone, and then needs no copy.
    buffer_.pop_back();
    start_ = searched_ = 0;
    return Line{std::exchange(buffer_, {})};
  }
  if (dropped_.empty() && buffer_.size() - start_ > limit_) dropped_ = buffer_.substr(start_, kept_bytes);
  if (!dropped_.empty() || start_ == buffer_.size()) {
    buffer_.erase(0, buffer_.size() - std::min(buffer_.size() - start_, kept_bytes));
    start_ = 0;
    if (buffer_.capacity() > 1 << 22) buffer_.shrink_to_fit();
  }
  searched_ = buffer_.size();
  return std::nullopt;
}

std::optional<LineSplitter::Line> LineSplitter::read(int fd) {
  for (;;) {
    if (auto line = next(); line || has_ended_) return line;
    feed(os::read_some(fd));
  }
}

}  // namespace deskhand::text
