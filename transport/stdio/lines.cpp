#include "transport/stdio/lines.hpp"

#include "base/mcp/messages.hpp"
#include "base/text/strings.hpp"

namespace deskhand::transport {

void LineSplitter::feed(std::string_view bytes) {
  buffer_.erase(0, start_);
  searched_ -= std::exchange(start_, 0);
  has_ended_ = bytes.empty();
  buffer_ += has_ended_ ? "\n" : bytes;
}

std::optional<LineSplitter::Line> LineSplitter::next() {
  for (size_t end = 0; (end = buffer_.find('\n', searched_)) != std::string::npos;) {
    const std::string_view text = std::string_view(buffer_).substr(start_, end - start_);
    start_ = searched_ = end + 1;
    if (std::exchange(is_dropping_, false) || text.size() > limit_) return Line{{}, true};
    if (!text::trim(text).empty()) return Line{std::string(text)};
  }
  is_dropping_ = is_dropping_ || buffer_.size() - start_ > limit_;
  if (is_dropping_ || start_ == buffer_.size()) {
    buffer_.clear();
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

std::string too_long_response() {
  return mcp::error_response(
      "null", mcp::RpcError::invalid_request,
      fmt::format("The message is over the limit of {} MB.", mcp::max_message_bytes >> 20));
}

}  // namespace deskhand::transport
