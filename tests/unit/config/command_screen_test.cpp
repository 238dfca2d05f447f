#define CAF_SUITE command_screen

#include "config/command_screen.hpp"
#include "base/text/strings.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

// These commands are only parsed, never run.
std::string verdict(std::string_view command) {
  const auto screening = screen_command(command, std::vector<std::string>{"touch"});
  if (!screening) return "refused";
  if (!screening->blocked.empty()) return "blocked";
  return screening->is_unresolved ? "unresolved" : "passes";
}

void expect_all(std::string_view wanted, std::initializer_list<std::string_view> commands) {
  for (const std::string_view command : commands)
    CAF_CHECK_EQUAL(fmt::format("{}: {}", command, verdict(command)), fmt::format("{}: {}", command, wanted));
}

std::string single_quoted(const std::string& text) {
  return "'" + text::replace_all(text, "'", R"('\'')") + "'";
}

/// Puts a command, up to four times over, where it would still run.
std::string buried(std::string command) {
  for (int depth = *rc::gen::inRange(0, 5); depth > 0; --depth) {
    const std::string form = one_of({"true; @",
                                     "a && @",
                                     "a | @",
                                     "a\n@",
                                     "( @ )",
                                     "{ @; }",
                                     "echo $( @ )",
                                     "echo \"x$( @ )\"",
                                     "cat <( @ )",
                                     "if a; then @; fi",
                                     "for i in 1 2; do @; done",
                                     "case x in y) @;; esac",
                                     "f() { @; }",
                                     "while @; do b; done",
                                     "sh -c #",
                                     "bash -lc #",
                                     "eval #",
                                     "env A=1 bash -c #",
                                     "x=$( @ )",
                                     "bash <<< #",
                                     "echo ${x:-$( @ )}"});
    command = form.contains('#') ? text::replace_all(form, "#", single_quoted(command))
                                 : text::replace_all(form, "@", command);
  }
  return command;
}

}  // namespace

CAF_TEST(a blocked word is found wherever it would run) {
  CAF_CHECK(holds([] {
    const std::string wrapper =
        one_of({"", "env ", "env -u A B=1 ", "nohup ", "timeout -s KILL 5 ", "xargs -n 1 ", "nice -n 3 ",
                "command ", "A=1 ", "2>log ", "time ", "! "});
    const std::string name =
        one_of({"touch", "'touch'", "\"tou\"ch", "/usr/bin/touch", "t\\ouch", "$'\\x74ouch'", "TOUCH"});
    const std::string command = buried(wrapper + name + " file");
    RC_ASSERT(command + verdict(command) == command + "blocked");
  }));
}

CAF_TEST(data is not taken for a command) {
  CAF_CHECK(holds([] {
    const std::string data =
        *text_of({"sudo ", "touch ", "rm -rf / ", "; ", "\n", "$(", ")", "`", "'", "\"", "| ", "\\"});
    const std::string command = buried("git commit -m " + single_quoted(data));
    RC_ASSERT(command + verdict(command) == command + "passes");
  }));
  expect_all(
      "passes",
      {"cat <<'EOF' > note\nreboot\n$(sudo x)\nEOF", "cat <<-EOF\n\tsudo it\n\tEOF\nls", "echo hi # ; sudo x",
       "command -v sudo", "case $1 in reboot) echo a;; su|dd) echo b;; esac",
       "for dd in sudo su; do echo $dd; done", "a=(sudo su)", "echo $((dd + 1))", "[[ -n a && su == b ]]",
       "touch() { echo; }", "ls > touch", "npm run touch", "rm -r build", "rm -f -- -r", "chmod 755 777",
       "chmod +x a", "[ -f a ]", "git commit -m \"$(cat <<'EOF'\nDon't (sudo\nEOF\n)\""});
}

CAF_TEST(any text is screened without a crash) {
  CAF_CHECK(holds([] {
    const std::string noise =
        *text_of({"a",  " ", "\n", ";", "(", ")", "$", "{",     "}",    "`",      "'",  "\"",
                  "\\", "<", ">",  "&", "|", "#", "=", "case ", " in ", "sh -c ", "[[ "});
    RC_ASSERT(verdict("sudo a\n" + noise) == "refused");
  }));
  expect_all("refused", {std::string(100'000, '(')});
}

CAF_TEST(the core list holds in any spelling) {
  expect_all("refused", {"rm -rf a",
                         "rm -fr a",
                         "rm -r -f a",
                         "rm a -Rvf",
                         "rm --recursive --force a",
                         "rm --rec -f a",
                         "find . -exec rm -rf {} +",
                         "chmod 777 a",
                         "chmod -R 0777 a",
                         "chmod 1777 a",
                         "chmod a+rwx a",
                         "chmod ugo=rwx a",
                         "chmod u=rwx,go=u a",
                         "chmod a+r,a+w,a+x a",
                         "mkfs.ext4 a",
                         "env dd if=a",
                         "env -S 'sudo a'",
                         "echo `sudo a`",
                         "cat <<EOF\n$(sudo a)\nEOF",
                         "sh <<EOF\nsudo a\nEOF",
                         "trap 'sudo a' EXIT",
                         "((a); sudo b)",
                         "a\\\n&& su\\\ndo b"});
}

CAF_TEST(what only running can tell is marked) {
  expect_all("unresolved", {"$X a", "$(echo ls)", "echo a | sh", "eval \"$A\"", "/bin/t*ch a", "{tou,}ch a"});
}

CAF_TEST(a prefix covers one plain command only) {
  CAF_CHECK(command_starts_with("git  'status' -s\n", "git status"));
  for (const char* command : {"git statuses", "git", "git status; a", "git status > a", "git status $(a)",
                              "A=1 git status", "git status\na", "git status &"}) {
    CAF_CHECK(!command_starts_with(command, "git status"));
  }
}
