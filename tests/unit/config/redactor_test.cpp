#define CAF_SUITE redactor

#include "config/redactor.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

std::string any_secret() {
  return *rc::gen::container<std::string>(*rc::gen::inRange<size_t>(12, 40), rc::gen::inRange('!', '~'));
}
std::string any_prose() {
  return *text_of({"word ", "\n", "語", " = ", "12"});
}

/// Built here, so that no file holds something that looks like a key.
std::string filler(size_t size) {
  std::string text;
  while (text.size() < size) text += "aB3dE6gH9";
  return text.substr(0, size);
}

}  // namespace

CAF_TEST(a value goes in every form and the rest stays) {
  CAF_CHECK(holds([] {
    const std::string secret = any_secret();
    const std::string before = any_prose() + " ";
    const std::string after = " " + any_prose();
    const Redactor redactor({{"NAME", secret}});
    const std::string form = one_of({secret, crypto::hex(secret), crypto::base64(secret)});
    RC_ASSERT(redactor.apply(before + form + after) == before + "[REDACTED:NAME]" + after);
    const std::string inside = crypto::base64(before + secret + after);
    RC_ASSERT(redactor.apply(inside).contains("[REDACTED:NAME]"));
  }));
  CAF_CHECK_EQUAL(Redactor({{"A", "p@ss word/1"}}).apply("p%40ss%20word%2F1 p%40ss+word%2F1"),
                  "[REDACTED:A] [REDACTED:A]");
}

CAF_TEST(no window shows a part of a secret) {
  CAF_CHECK(holds([] {
    const std::string secret(*rc::gen::inRange<size_t>(4, 700), '#');
    const std::string text = any_prose() + secret + any_prose();
    const size_t cut = *rc::gen::inRange<size_t>(0, text.size());
    const Redactor redactor({{"NAME", secret}});
    RC_ASSERT(!(redactor.apply(text, 0, cut) + redactor.apply(text, cut, text.size())).contains('#'));
  }));
}

CAF_TEST(well known keys go) {
  const Redactor redactor({});
  for (const std::string& key :
       {"sk-proj-" + filler(40), "ghp_" + filler(36), "github_pat_" + filler(60), "xoxb-1" + filler(30),
        "AKIA" + std::string(16, 'Q'), "eyJ" + filler(20) + ".eyJ" + filler(30) + "." + filler(40)}) {
    const std::string shown = redactor.apply("key=\"" + key + "\";");
    CAF_CHECK(shown.starts_with("key=\"[REDACTED:") && shown.ends_with("]\";"));
  }
  const std::string pem =
      fmt::format("-----BEGIN {0}\n{1}\n{1}\naB3=\n-----END {0}\nafter", "PRIVATE KEY-----", filler(64));
  CAF_CHECK_EQUAL(
      redactor.apply(pem),
      "-----BEGIN PRIVATE KEY-----\n[REDACTED:private-key]\n\n\n-----END PRIVATE KEY-----\nafter");
}

CAF_TEST(code and hashes stay) {
  CAF_CHECK(holds([](const std::string& seed) {
    const std::string code =
        fmt::format("{} sha512-{} {}", crypto::sha256_hex(seed), crypto::base64(crypto::digest({seed})),
                    *text_of({"task-runner-configuration-v2 ", ".sk-circle-bounce-delay-12 ",
                              "Bearer ${token} ", "Bearer YOUR_ACCESS_TOKEN_GOES_HERE ",
                              "npm_config_registry ", "'-----BEGIN PRIVATE KEY-----' ", "ghp_ ", "\n"}));
    RC_ASSERT(Redactor({}).apply(code) == code);
  }));
}

CAF_TEST(a mark is not stored in place of a secret) {
  const Redactor redactor({{"NAME", "dummy-value-1"}});
  CAF_CHECK_EQUAL(code_of(redactor.check_no_new_marks("a=dummy-value-1", "a=[REDACTED:NAME]")),
                  "SECRET_DENIED");
  CAF_CHECK_EQUAL(code_of(redactor.check_no_new_marks("", "a=[REDACTED:NAME]")), "SECRET_DENIED");
  CAF_CHECK_EQUAL(code_of(redactor.check_no_new_marks("", "Marks look like [REDACTED:label].")), "ok");
  CAF_CHECK_EQUAL(code_of(redactor.check_no_new_marks("[REDACTED:NAME] a", "[REDACTED:NAME] b")), "ok");
}

CAF_TEST(only the secret looking values of a dotenv file count) {
  std::vector<std::string> values;
  for (const auto& secret : dotenv_secrets("NODE_ENV=production\r\nexport API_KEY=\"dummy key "
                                           "123\"\r\nDB_PASSWORD=postgres\r\nPORT=30001234\r\n"
                                           "DATABASE_URL=postgres://app:dummy-pw-77@db/"
                                           "app\r\nTOKEN_URL=https://a.test/t\r\n# SECRET=old-value-12\r\n"
                                           "JWT_SECRET=dummy0123456789 # note\r\n")) {
    values.push_back(secret.value);
  }
  CAF_CHECK_EQUAL(values, (std::vector<std::string>{"dummy key 123", "dummy-pw-77", "dummy0123456789"}));
}
