#pragma once

#include <mutex>
#include <set>

#include "base/json/json.hpp"
#include "base/text/secrets.hpp"

namespace deskhand {

inline constexpr std::string_view gateway_token_label = "gateway-token";

/// Puts a mark in place of known secrets and of keys in well-known formats. Safe on any thread.
class Redactor {
 public:
  /// How much text around a window `apply` needs to see a secret that crosses its edge.
  static constexpr size_t margin = 4096;

  explicit Redactor(const std::vector<text::Secret>& secrets);

  /// `base`, and the values of .env files as they are written.
  Redactor(Redactor base, const std::vector<text::Secret>& dotenv);

  std::vector<text::Span> find(std::string_view text) const;

  std::string apply(std::string text) const;
  /// The window from `begin` to `end`. Cutting first would let the rest of a cut secret through.
  std::string apply(std::string_view text, size_t begin, size_t end) const;

  /// It refers to this object.
  json::Writer::Filter filter() const;

  /// Fails if `after` would store a mark where `before` has, or the caller was shown, a secret.
  Result<> check_no_new_marks(std::string_view before, std::string_view after) const;

 private:
  /// The built-in labels also occur in texts about redaction, so they count only once they have been used.
  struct Shown {
    std::mutex mutex;
    std::set<std::string, std::less<>> labels;
  };

  std::shared_ptr<Shown> shown_ = std::make_shared<Shown>();
  text::Secrets secrets_;
  text::Secrets dotenv_;
  std::set<std::string, std::less<>> labels_;
};

/// Whether a file of this name holds a project's real environment, not an example of it.
bool is_dotenv_name(std::string_view name);

/// The values in a .env file that look secret.
std::vector<text::Secret> dotenv_secrets(std::string_view content);

}  // namespace deskhand
