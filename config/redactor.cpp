#include "config/redactor.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/text/strings.hpp"

namespace deskhand {
namespace {

struct KeyFormat {
  std::string_view start;
  std::string_view label;
  /// Matches from `start` on; its group is the secret.
  const char* pattern;
};

constexpr const char* prefixed_key = R"(([\w-]{20,400}))";
constexpr const char* github_token = R"((gh[pousr]_[[:alnum:]]{20,255}))";
constexpr const char* own_token = R"((dh[ar]_[0-9a-f]{72}))";
constexpr const char* aws_key = R"((A[KS]IA[0-9A-Z]{16})\b)";
constexpr auto key_formats = std::to_array<KeyFormat>({
    {"sk-", "api-key", prefixed_key},
    {"pk-", "api-key", prefixed_key},
    {"rk-", "api-key", prefixed_key},
    {"sk_live_", "api-key", prefixed_key},
    {"rk_live_", "api-key", prefixed_key},
    {"glpat-", "api-key", prefixed_key},
    {"AIza", "api-key", R"((AIza[\w-]{35}))"},
    {"npm_", "api-key", R"((npm_[[:alnum:]]{36})\b)"},
    {"dha_", gateway_token_label, own_token},
    {"dhr_", gateway_token_label, own_token},
    {"ghp_", "github-token", github_token},
    {"gho_", "github-token", github_token},
    {"ghu_", "github-token", github_token},
    {"ghs_", "github-token", github_token},
    {"ghr_", "github-token", github_token},
    {"github_pat_", "github-token", R"((github_pat_\w{22,255}))"},
    {"xox", "slack-token", R"((xox[a-z]-\d[\w-]{9,255}))"},
    {"AKIA", "aws-key", aws_key},
    {"ASIA", "aws-key", aws_key},
    {"eyJ", "jwt", R"((eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}))"},
    {"Bearer ", "bearer-token", R"(Bearer ([\w.~+/-]{20,}=*))"},
    // Lines may carry numbers or escapes, and the last is short.
    {"PRIVATE KEY-----", "private-key",
     R"((?s)PRIVATE KEY-----[^A-Za-z]{0,12}?(?:\\n)?((?:Proc-Type.{0,100}?)?(?:[[:alnum:]+/]{40,}[^A-Za-z]{0,12}(?:\\n)?)*[[:alnum:]+/]{40,}={0,2}(?:(?:\\n|\r?\n(?:\d+\t|[-+ ])?)[[:alnum:]+/]+={0,2})?))"},
});

/// Tells a generated key from a name such as sk-circle-bounce-delay-2 or YOUR_ACCESS_TOKEN_HERE.
bool looks_generated(std::string_view key) {
  static const RE2 long_run("[[:alnum:]]{16}|[a-z][A-Z]\\d|\\d[a-zA-Z]\\d");
  return RE2::PartialMatch({key.data(), key.size()}, long_run) &&
         (key.find_first_of("0123456789") != std::string_view::npos || key.size() >= 40);
}

/// Most of these are never needed, and compiling them would slow the start.
const RE2& pattern_of(size_t format) {
  static std::array<std::once_flag, key_formats.size()> compiled;
  static std::array<std::unique_ptr<RE2>, key_formats.size()> patterns;
  std::call_once(compiled[format],
                 [&] { patterns[format] = std::make_unique<RE2>(key_formats[format].pattern, RE2::Latin1); });
  return *patterns[format];
}

void find_keys(std::string_view text, std::vector<text::Span>& spans) {
  constexpr size_t shortest_key = 15;
  if (text.size() < shortest_key) return;
  static const text::Literals starts = [] {
    std::vector<std::string> all;
    std::ranges::transform(key_formats, std::back_inserter(all),
                           [](const KeyFormat& format) { return std::string(format.start); });
    return text::Literals(all, text::Literals::Case::exact);
  }();
  size_t done = 0;
  starts.scan(text, [&](size_t index, size_t end) {
    const KeyFormat& format = key_formats[index];
    const size_t begin = end - format.start.size();
    const bool follows_escape = begin > 1 && text[begin - 2] == '\\';
    const bool inside_word =
        begin > 0 && !follows_escape &&
        (std::isalnum(static_cast<unsigned char>(text[begin - 1])) != 0 || text[begin - 1] == '_');
    if (begin < done || inside_word) return true;
    re2::StringPiece ahead(text.data() + begin, std::min(text.size() - begin, 2 * Redactor::margin));
    re2::StringPiece key;
    if (!RE2::Consume(&ahead, pattern_of(index), &key)) return true;
    const bool could_be_a_name = format.pattern == prefixed_key || format.label == "bearer-token";
    if (could_be_a_name && !looks_generated({key.data(), key.size()})) return true;
    const auto at = static_cast<size_t>(key.data() - text.data());
    spans.push_back({at, done = at + key.size(), format.label});
    return true;
  });
}

bool looks_secret(std::string_view value) {
  static const RE2 ordinary(
      R"([A-Za-z]{1,15}|[a-z_-]{1,12}|[\d.]{1,11}|[~.]*/[\w./-]*\.\w+|\w+://[^@]*|\$.*|<.*>)");
  return value.size() >= 6 && !RE2::FullMatch({value.data(), value.size()}, ordinary);
}

}  // namespace

Redactor::Redactor(const std::vector<text::Secret>& secrets) : secrets_(secrets) {
  for (const text::Secret& secret : secrets) labels_.insert(secret.label);
  labels_.erase(std::string(gateway_token_label));
}

Redactor::Redactor(Redactor base, const std::vector<text::Secret>& dotenv) : Redactor(std::move(base)) {
  dotenv_ = text::Secrets(dotenv, text::Secrets::Forms::plain_only);
  for (const text::Secret& secret : dotenv) labels_.insert(secret.label);
}

std::vector<text::Span> Redactor::find(std::string_view text) const {
  auto spans = secrets_.find(text);
  std::ranges::copy(dotenv_.find(text), std::back_inserter(spans));
  find_keys(text, spans);
  if (spans.empty()) return spans;
  const std::lock_guard lock(shown_->mutex);
  for (const text::Span& span : spans) {
    if (!shown_->labels.contains(span.label)) shown_->labels.emplace(span.label);
  }
  return spans;
}

std::string Redactor::apply(std::string text) const {
  auto spans = find(text);
  return spans.empty() ? std::move(text) : text::mask(text, std::move(spans), 0, text.size());
}

std::string Redactor::apply(std::string_view text, size_t begin, size_t end) const {
  const size_t from = begin - std::min(begin, margin);
  text = text.substr(from, end + margin - from);
  return text::mask(text, find(text), begin - from, end - from);
}

json::Writer::Filter Redactor::filter() const {
  return [this](std::string_view text) -> std::optional<std::string> {
    auto spans = find(text);
    if (spans.empty()) return std::nullopt;
    return text::mask(text, std::move(spans), 0, text.size());
  };
}

Result<> Redactor::check_no_new_marks(std::string_view before, std::string_view after) const {
  if (text::find(after, text::mark_start) == std::string_view::npos) return {};
  const bool had_secrets = !find(before).empty();
  const std::lock_guard lock(shown_->mutex);
  const auto count_marks = [&](std::string_view text) {
    size_t count = 0;
    for (size_t at = 0; (at = text::find(text, text::mark_start, at)) != std::string_view::npos;) {
      at += text::mark_start.size();
      const std::string_view label = text.substr(at, text.substr(at, 200).find(']'));
      if (had_secrets || labels_.contains(label) || shown_->labels.contains(label)) ++count;
    }
    return count;
  };
  if (count_marks(after) <= count_marks(before)) return {};
  return fail(
      codes::secret_denied,
      "This would store a redaction mark, {}...], in place of a secret. Nothing was changed. Use edit on "
      "the text around the secret, and leave the mark out.",
      text::mark_start);
}

bool is_dotenv_name(std::string_view name) {
  static const RE2 example(R"(.*\.(example|sample|template|dist|defaults))");
  return (name == ".env" || name.starts_with(".env.") || name == ".dev.vars") &&
         !RE2::FullMatch({name.data(), name.size()}, example);
}

std::vector<text::Secret> dotenv_secrets(std::string_view content) {
  static const RE2 assignment(
      R"re((?m)^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*)))re", RE2::Latin1);
  static const RE2 secret_name(
      "(?i)(SECRETS?|TOKEN|PASSW(OR)?D|PASSPHRASE|CREDENTIALS?|APIKEY)(_|$)|(^|_)(KEY|PASS|PWD|SALT|AUTH|DSN)"
      "$");
  static const RE2 plain_name(
      "(?i)PUBLIC|PUBLISHABLE|_(FILE|PATH|DIR|NAME|HEADER|TYPE|TTL|ALGORITHM|EXPIRY|(TOKEN|STORAGE|CACHE|"
      "COOKIE)_KEY)$");
  static const RE2 login(R"(://[^/:@]*:([^/@]+)@)");
  std::vector<text::Secret> secrets;
  re2::StringPiece rest(content.data(), content.size());
  for (std::string name, quoted, single, bare;
       RE2::FindAndConsume(&rest, assignment, &name, &quoted, &single, &bare);) {
    std::string value = quoted.append(single).append(bare);
    std::string password;
    const bool has_login = RE2::PartialMatch(value, login, &password);
    if (has_login) value = std::move(password);
    const bool is_named = RE2::PartialMatch(name, secret_name) && !RE2::PartialMatch(name, plain_name);
    if ((has_login || is_named) && looks_secret(value)) secrets.push_back({name, std::move(value)});
  }
  return secrets;
}

}  // namespace deskhand
