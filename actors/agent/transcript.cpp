#include "actors/agent/transcript.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::agent {
namespace {

constexpr size_t max_line_bytes = 16 << 20;
constexpr size_t max_said_bytes = 1 << 16;
constexpr size_t max_progress_lines = 12;
constexpr size_t max_progress_bytes = 2000;
constexpr size_t max_setbacks = 16;

bool matches(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

void note(Transcript& seen, std::string_view what, std::string_view detail = {}) {
  seen.setbacks.clear();
  seen.progress.emplace_back(text::trim(fmt::format("{} {}", what, text::head(detail, max_progress_bytes))));
  if (seen.progress.size() > max_progress_lines) seen.progress.pop_front();
}

void say(Transcript& seen, std::string_view words) {
  if (text::trim(words).empty()) return;
  seen.said = text::head(words, max_said_bytes);
  note(seen, "", words);
}

void say_more(Transcript& seen, std::string_view words) {
  seen.said += words;
  if (seen.said.size() > 2 * max_said_bytes) seen.said = std::string(text::tail(seen.said, max_said_bytes));
}

void name_session(Transcript& seen, json::View id) {
  // It becomes an argument.
  static const RE2 plain(R"(^\w[\w.:-]{0,200}$)");
  if (matches(id.text(), plain)) seen.session = id.text();
}

void set_back(Transcript& seen, std::string_view problem) {
  if (seen.setbacks.size() < max_setbacks)
    seen.setbacks.emplace_back(text::head(problem, max_progress_bytes));
}

/// The values that are there, as words.
std::string words_of(std::initializer_list<json::View> values) {
  std::vector<std::string> words;
  for (const json::View value : values) {
    if (value.exists() && !value.is_null())
      words.push_back(value.string() ? std::string(value.text()) : value.dump());
  }
  return words.empty() ? "an error" : text::abridge(fmt::to_string(fmt::join(words, ": ")), max_said_bytes);
}

std::string subject_of(json::View input) {
  for (const char* key : {"command", "file_path", "filePath", "path", "pattern"}) {
    if (input[key].string()) return std::string(input[key].text());
  }
  return {};
}

void read_claude(Transcript& seen, json::View event) {
  const std::string_view type = event["type"].text();
  name_session(seen, event["session_id"]);
  if (event["stop_reason"].text() == "refusal" || event["message"]["stop_reason"].text() == "refusal")
    seen.has_refused = true;
  if (type == "assistant") {
    for (const json::View block : event["message"]["content"].items()) {
      if (block["type"].text() == "tool_use") note(seen, block["name"].text(), subject_of(block["input"]));
      if (block["type"].text() == "text") say(seen, block["text"].text());
    }
  } else if (event["subtype"].text() == "api_retry") {
    set_back(seen, words_of({event["error_status"], event["error"]}));
  } else if (const json::View limit = event["rate_limit_info"]; limit["status"].text() == "rejected") {
    seen.resets_ms = std::clamp<int64_t>(limit["resetsAt"].integer().value_or(0), 0, UINT32_MAX) * 1000;
  } else if (type == "result") {
    seen.is_over = true;
    seen.was_denied = !event["permission_denials"].items().empty();
    if (event["is_error"].boolean() == true) {
      seen.problem =
          words_of({event["api_error_status"], event["api_error"], event["result"], event["errors"]});
      seen.said.clear();
    } else if (!event["result"].text().empty()) {
      seen.said = text::head(event["result"].text(), max_said_bytes);
    }
  }
}

void read_codex(Transcript& seen, json::View event) {
  const std::string_view type = event["type"].text();
  const json::View item = event["item"];
  const std::string_view kind = item["type"].text();
  name_session(seen, event["thread_id"]);
  if (type == "item.started" && kind == "command_execution") note(seen, "Run", item["command"].text());
  if (type == "item.completed") {
    if (kind == "agent_message") say(seen, item["text"].text());
    if (item["status"].text() == "declined") seen.was_denied = true;
    for (const json::View change : item["changes"].items()) note(seen, "Edit", change["path"].text());
  }
  if (type == "error") set_back(seen, event["message"].text());
  if (type == "turn.failed") seen.problem = words_of({event["error"]["message"]});
  if (type == "turn.failed" || type == "turn.completed") seen.is_over = true;
}

void read_opencode(Transcript& seen, json::View event) {
  static const RE2 denial("(?i)rejected permission|specified a rule which prevents");
  const std::string_view type = event["type"].text();
  const json::View part = event["part"];
  name_session(seen, event["sessionID"]);
  if (type == "text") say(seen, part["text"].text());
  if (type == "tool_use") note(seen, part["tool"].text(), subject_of(part["state"]["input"]));
  if (matches(part["state"]["error"].text(), denial)) seen.was_denied = true;
  if (part["reason"].text() == "content-filter") seen.has_refused = true;
  if (const json::View error = event["error"]; type == "error")
    seen.problem = words_of({error["data"]["statusCode"], error["name"], error["data"]["message"]});
}

void read_openclaw(Transcript& seen, json::View result) {
  if (!result["ok"].boolean()) return;
  seen.is_over = true;
  say(seen, result["final"].text());
  if (result["ok"].boolean() == false)
    seen.problem = words_of({result["status"], result["error"]["kind"], result["error"]["message"]});
}

void read_antigravity(Transcript& seen, json::View event) {
  const std::string_view type = event["event"].text();
  const json::View body = event[type].is_object() ? event[type] : event;
  if (type == "step_update") note(seen, "Step", body["tool_name"].text());
  if (type != "result") return;
  seen.is_over = true;
  name_session(seen, body["conversation_id"]);
  say(seen, body["response"].text());
  seen.was_denied = !body["denied_actions"].items().empty();
  if (body["status"].text() != "SUCCESS") seen.problem = words_of({body["status"], body["error"]});
}

void read_hermes(Transcript& seen, json::View event) {
  const std::string_view type = event["type"].text();
  if (type == "tool_use") note(seen, event["name"].text(), subject_of(event["input"]));
  if (type != "result") return;
  seen.is_over = true;
  name_session(seen, event["session_id"]);
  say(seen, event["text"].text());
  if (event["exit_code"].integer().value_or(0) != 0) seen.problem = words_of({event["error"]});
}

enum AcpRequest : uint8_t { initialize = 1, new_session, prompt };

std::string acp_request(AcpRequest id, std::string_view method, std::string_view parameters) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":"{}","params":{}}})"
                     "\n",
                     int{id}, method, parameters);
}

/// The sandbox is the guard, so the agent may do whatever it asks, once.
std::string acp_answer(Transcript& seen, json::View request) {
  std::string body = R"("error":{"code":-32601,"message":"Method not found"})";
  if (request["method"].text() == "session/request_permission") {
    const auto options = request["params"]["options"].items();
    const auto once =
        std::ranges::find(options, "allow_once", [](json::View each) { return each["kind"].text(); });
    seen.was_denied = seen.was_denied || once == options.end();
    body = once == options.end()
               ? R"("result":{"outcome":{"outcome":"cancelled"}})"
               : fmt::format(R"("result":{{"outcome":{{"outcome":"selected","optionId":{}}}}})",
                             json::quote((*once)["optionId"].text()));
  }
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},{}}})"
                     "\n",
                     request["id"].dump(), body);
}

}  // namespace

std::string Reader::opening() const {
  if (format_ == AgentFormat::acp)
    return acp_request(initialize, "initialize", R"({"protocolVersion":1,"clientCapabilities":{}})");
  if (format_ != AgentFormat::antigravity) return prompt_;
  return fmt::format(R"({{"event":"user","message":{{"content":{}}}}})"
                     "\n",
                     json::quote(prompt_));
}

std::string Reader::take(std::string_view bytes) {
  std::string answers;
  while (!bytes.empty()) {
    const size_t end = bytes.find('\n');
    if (unfinished_.size() < max_line_bytes) unfinished_ += bytes.substr(0, end);
    if (end == std::string_view::npos) break;
    answers += take_line(std::exchange(unfinished_, {}));
    bytes.remove_prefix(end + 1);
  }
  return answers;
}

void Reader::finish() {
  if (!unfinished_.empty()) take_line(std::exchange(unfinished_, {}));
}

std::string Reader::take_line(const std::string& line) {
  if (format_ == AgentFormat::text) {
    say_more(seen, line + "\n");
    if (!text::trim(line).empty()) note(seen, "", line);
    return {};
  }
  // OpenClaw prints one object, over many lines.
  if (format_ != AgentFormat::openclaw || line.starts_with('{')) object_.clear();
  if (object_.size() < max_line_bytes) object_ += line;
  if (format_ == AgentFormat::openclaw && !line.starts_with('{') && !line.starts_with('}')) return {};
  const auto parsed = json::Document::parse(text::repair_utf8(object_));
  if (!parsed) {
    // opencode tells of a retry only in its log.
    static const RE2 retry(R"re(message="stream error".* error\.error="(.*?)")re");
    if (std::string cause; RE2::PartialMatch(line, retry, &cause)) set_back(seen, cause);
    return {};
  }
  const json::View event = parsed->root();
  switch (format_) {
    case AgentFormat::claude:
      read_claude(seen, event);
      break;
    case AgentFormat::codex:
      read_codex(seen, event);
      break;
    case AgentFormat::opencode:
      read_opencode(seen, event);
      break;
    case AgentFormat::openclaw:
      read_openclaw(seen, event);
      break;
    case AgentFormat::antigravity:
      read_antigravity(seen, event);
      break;
    case AgentFormat::hermes:
      read_hermes(seen, event);
      break;
    case AgentFormat::acp:
      return take_acp(event);
    case AgentFormat::text:
      break;
  }
  return {};
}

std::string Reader::take_acp(json::View message) {
  constexpr int64_t login_needed = -32000;
  if (message["method"].exists()) {
    const json::View update = message["params"]["update"];
    const std::string_view kind = update["sessionUpdate"].text();
    if (kind == "agent_message_chunk") say_more(seen, update["content"]["text"].text());
    if (kind == "tool_call") {
      seen.said.clear();
      note(seen, "", update["title"].text());
    }
    return message["id"].exists() ? acp_answer(seen, message) : "";
  }
  const json::View result = message["result"];
  const int64_t id = message["id"].integer().value_or(0);
  if (const json::View error = message["error"]; error.is_object()) {
    seen.is_over = true;
    seen.problem = (error["code"].integer() == login_needed ? "Not logged in: " : "") +
                   words_of({error["message"], error["data"]});
  } else if (id == initialize) {
    return acp_request(new_session, "session/new",
                       fmt::format(R"({{"cwd":{},"mcpServers":[]}})", json::quote(folder_)));
  } else if (id == new_session && !prompt_.empty()) {
    return acp_request(
        prompt, "session/prompt",
        fmt::format(R"({{"sessionId":{},"prompt":[{{"type":"text","text":{}}}]}})",
                    json::quote(result["sessionId"].text()), json::quote(std::exchange(prompt_, {}))));
  } else if (id == prompt) {
    seen.is_over = true;
    seen.has_refused = result["stopReason"].text() == "refusal";
    if (result["stopReason"].text() != "end_turn") seen.problem = words_of({result["stopReason"]});
  }
  return {};
}

}  // namespace deskhand::agent
