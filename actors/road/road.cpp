#include "actors/road/road.hpp"

#include <re2/re2.h>
#include <spdlog/spdlog.h>

#include "actors/road/consent.hpp"
#include "actors/road/tally.hpp"
#include "base/crypto.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand {
namespace {

using storage::Decision;
using storage::Outcome;
using storage::Table;

constexpr size_t max_recorded_text = 1 << 14;
constexpr size_t max_recorded_input = 1 << 16;
constexpr size_t max_error_bytes = 1 << 13;

/// Both are compact JSON objects.
void add_members(std::string& object, std::string_view more) {
  if (more == "{}") return;
  object.pop_back();
  object.append(object == "{" ? "" : ",").append(more.substr(1));
}

/// With the values of these members left out.
void write_without(json::Writer& out, json::View value, const std::vector<std::string_view>& names) {
  if (!value.is_object() || names.empty()) return void(out.value(value));
  out.begin_object();
  for (const auto& [name, member] : value.members()) {
    out.key(name);
    if (std::ranges::count(names, name) == 0) {
      write_without(out, member, names);
    } else {
      out.string("[not recorded]");
    }
  }
  out.end_object();
}

class Journey {
 public:
  explicit Journey(Call& call) : call_(call), request_(*call.request) {
    entry_.time = iso_time(epoch_ms());
    entry_.caller = request_.caller.way;
    entry_.conversation = request_.caller.conversation();
  }

  Task<mcp::ToolResult> travel() {
    Result<Output> attempted = co_await attempt();
    if (!started_key_.empty()) learn_secrets(Clock::now());
    // A program may have printed any .env file of its project; looking for them is only worth it then.
    static const RE2 assignment("[A-Z_]{3}=");
    if (!call_.job_folder.empty() && attempted &&
        RE2::PartialMatch(attempted->text ? *attempted->text : attempted->data, assignment)) {
      call_.context.policy->learn_dotenv_below(call_.job_folder);
      attempted->data = json::Writer(call_.redactor()->filter())
                            .value(CO_TRY(json::Document::parse(attempted->data, json::Origin::own)).root())
                            .take();
    }
    const Output output = finish(attempted);
    mcp::ToolResult result{.is_error = !attempted, .form = output.form};
    if (!request_.caller.is_owner && output.form == mcp::Form::parts)
      result.content =
          mcp::content_of(output.text ? *output.text : output.data, output.image ? &*output.image : nullptr);
    (output.text ? result.meta : result.structured) = output.data;

    if (!request_.caller.is_owner || !started_key_.empty()) {
      Write record = end_record(attempted, output);
      // Little is left to do, so it is not worth going back to a worker.
      const auto send = [&](Reply<> reply) {
        record.reply = std::move(reply);
        const Post post = call_.context.post;
        post.run_here([&] { post.send(std::move(record)); });
      };
      const Result<> recorded = co_await Answer<void>(send, nullptr);
      if (!recorded) spdlog::error("cannot record a call: {}", recorded.error().message);
      // A call that changed something is on record already, and its caller must learn what it did.
      if (!recorded && started_key_.empty() && attempted) co_return mcp::error_result(recorded.error());
    }
    if (tool_ == nullptr) co_return std::unexpected(attempted.error());
    co_return result;
  }

 private:
  Task<Output> attempt() {
    call_.refresh(request_.arrived);
    entry_.decision = Decision::refused;
    tool_ = CO_TRY(call_.context.catalog.callable(request_.tool, request_.caller, call_.settings()));
    CO_TRY(check_not_paused());
    info_ = tool_->info;
    entry_.risk = std::to_underlying(info_.risk);
    entry_.decision = Decision::not_required;
    invocation_ = tool_->prepare();
    const json::Fields arguments = invocation_->fields();
    static const json::Document no_arguments = *json::Document::parse("{}");
    CO_TRY(arguments.read(request_.arguments.exists() && !request_.arguments.is_null()
                              ? request_.arguments
                              : no_arguments.root()));

    assessment_ = CO_TRY(invocation_->assess(call_));
    if (assessment_) {
      info_.name = assessment_->name;
      info_.risk = assessment_->risk;
    }
    if (invocation_->idempotency_key && info_.risk != Risk::read) {
      if (auto first = CO_TRY(co_await replay(*invocation_->idempotency_key))) co_return std::move(*first);
    }
    clearance_ = CO_TRY(pass_guards(call_, info_, arguments));
    entry_.risk = std::to_underlying(clearance_.risk);
    learn_secrets(request_.arrived);
    if (auto pending = CO_TRY(co_await seek_consent(call_, info_, *invocation_, clearance_, entry_)))
      co_return std::move(*pending);
    CO_TRY(check_not_paused());  // the call may have waited for the owner

    if (info_.risk != Risk::read) CO_TRY(co_await record_start());
    const auto turns = CO_TRY(co_await call_.take_turns(clearance_.turns));
    if (call_.is_cancelled()) co_return fail(codes::cancelled, "The call was cancelled before it ran.");
    call_.coverage.entered_folders = clearance_.entered_folders;
    call_.coverage.named_paths = clearance_.paths;
    const Result<> covered = co_await call_.coverage.cover_files(std::move(clearance_.targets));
    Result<Output> output = covered ? co_await invocation_->run(call_) : std::unexpected(covered.error());
    CO_TRY(co_await call_.coverage.finish(info_.risk != Risk::read));
    co_return output;
  }

  Result<> check_not_paused() {
    if (request_.caller.is_owner || !call_.settings().gateway.paused) return {};
    entry_.decision = Decision::refused;
    return fail(codes::paused,
                "The owner has paused all callers, so nothing ran. Jobs go on. Try again when the owner has "
                "resumed.");
  }

  /// The first result under this key, if there was a call with it.
  Task<std::optional<Output>> replay(std::string key) {
    const std::string& secret = call_.context.policy->vault_key();
    replay_key_ = crypto::digest({request_.caller.credential, key}, secret);
    replay_turn_ = CO_TRY(co_await call_.take_turn(replay_key_));
    replay_ = {crypto::hex(crypto::digest({request_.tool, canonical_arguments(*invocation_)}, secret)),
               epoch_ms()};
    auto first = CO_TRY(call_.context.database().find<storage::ReplayRecord>(Table::replays, replay_key_));
    if (!first) co_return std::nullopt;
    if (first->fingerprint != replay_.fingerprint) {
      co_return fail(codes::conflict,
                     "This idempotencyKey was used for a call with other arguments. Use a new key.");
    }
    if (first->data.empty()) {
      co_return fail(
          codes::conflict,
          "The first call with this idempotencyKey was interrupted, and is not run again. Check what it did "
          "(shell_list shows commands), then use a new key.");
    }
    entry_.decision = Decision::replayed;
    co_return Output{std::move(first->text), std::move(first->data), {}, first->form};
  }

  void learn_secrets(Instant as_of) {
    if (!clearance_.paths.empty()) call_.context.policy->learn_dotenv(clearance_.paths, as_of);
  }

  std::string entry_text() {
    const auto redactor = call_.redactor();
    const auto redact_and_cut = [&](std::string_view value) -> std::optional<std::string> {
      if (value.size() <= max_recorded_text) return redactor->filter()(value);
      const size_t kept = text::head(value, max_recorded_text).size();
      return fmt::format("{}[... {} more bytes]", redactor->apply(value, 0, kept), value.size() - kept);
    };
    const bool is_shown = request_.arguments.exists() && (tool_ == nullptr || !tool_->info.is_confidential);
    json::Writer shown(redact_and_cut);
    // A tool that is turned off has the same secrets.
    const auto known = call_.context.catalog.find(request_.tool, false);
    if (is_shown)
      write_without(shown, request_.arguments, text::split(known ? known->tool->info.unrecorded : "", ' '));
    std::string input = is_shown ? shown.take() : "{}";
    if (input.size() > max_recorded_input)
      input = fmt::format(R"({{"cut":{}}})", json::quote(text::abridge(input, max_recorded_input)));
    entry_.input = {std::move(input)};
    entry_.tool = tool_ == nullptr ? text::abridge(redactor->apply(request_.tool), 128) : request_.tool;
    return json::to_text(entry_);
  }

  Task<> record_start() {
    std::string key = entry_.time + crypto::random_hex(8);
    Write record{{{Table::started, key, entry_text()}}, Sync::disk};
    if (replay_turn_.use_count() > 0)
      record.changes.push_back({Table::replays, replay_key_, json::to_text(replay_)});
    const Result<> recorded = co_await call_.ask(std::move(record));
    // Even a failed write may reach the journal, where the end record must cancel it.
    started_key_ = std::move(key);
    // The owner must be able to stop the job that is filling the disk.
    if (recorded || request_.caller.is_owner) co_return {};
    co_return fail(recorded.error().code, "Nothing ran, because the call could not be recorded. {}",
                   recorded.error().message);
  }

  /// What the caller gets, redacted.
  Output finish(Result<Output>& attempted) {
    const auto redactor = call_.redactor();
    const Coverage& coverage = call_.coverage;
    const bool is_data = attempted && !attempted->text;
    if (!attempted) call_.notes.clear();
    for (std::string said : {coverage.warning(), is_data ? "" : coverage.summary()}) {
      if (!said.empty()) call_.notes.push_back(std::move(said));
    }
    const std::string notes = fmt::to_string(fmt::join(call_.notes, " "));
    if (!attempted) {
      Error& error = attempted.error();
      error.message = text::abridge(redactor->apply(std::move(error.message)), max_error_bytes);
      if (!notes.empty()) error.message += redactor->apply(fmt::format("\n[{}]", notes));
      return {.data = mcp::error_json(error)};
    }
    Output output = std::move(*attempted);
    if (coverage.has_fields()) add_members(output.data, coverage.fields(redactor->filter()));
    if (output.text) {
      if (!notes.empty())
        output.text->append(output.text->ends_with('\n') ? "[" : "\n[").append(notes).append("]");
      output.text = redactor->apply(std::move(*output.text));
    } else if (!notes.empty()) {
      add_members(output.data, json::object_of("note", redactor->apply(notes)));
    }
    return output;
  }

  Outcome outcome_of(const Result<Output>& attempted) {
    if (!attempted) {
      const std::string& code = attempted.error().code;
      entry_.error_code = code;
      if (entry_.decision != Decision::denied && (code.ends_with("_DENIED") || code == codes::no_sandbox))
        entry_.decision = Decision::refused;
    }
    if (entry_.decision == Decision::refused || entry_.decision == Decision::denied ||
        entry_.decision == Decision::pending) {
      return Outcome::refused;
    }
    // A change that was made stays made.
    if (call_.is_cancelled() && (!attempted || info_.risk != Risk::change)) return Outcome::cancelled;
    return attempted && !attempted->is_failure ? Outcome::succeeded : Outcome::failed;
  }

  Write end_record(const Result<Output>& attempted, const Output& output) {
    entry_.outcome = outcome_of(attempted);
    entry_.duration_ms = std::chrono::duration_cast<Millis>(Clock::now() - began_).count();
    if (!request_.caller.is_owner)
      call_.context.tally->add(tool_ == nullptr ? "unknown" : tool_->info.name, entry_.outcome,
                               Clock::now() - began_);
    if (!request_.caller.is_owner || !attempted)
      entry_.output = text::abridge(output.text ? *output.text : output.data, max_recorded_text);
    Write record;
    record.changes.push_back({Table::audit, {}, entry_text()});
    if (started_key_.empty()) return record;
    record.changes.push_back({Table::started, started_key_, std::nullopt});
    if (replay_turn_.use_count() == 0) return record;
    replay_.text = output.text;
    replay_.data = output.data;
    replay_.form = output.form;
    // A call that failed may be tried again under the same key.
    record.changes.push_back(
        {Table::replays, replay_key_, attempted ? std::optional(json::to_text(replay_)) : std::nullopt});
    record.sync = Sync::readable;
    return record;
  }

  Call& call_;
  const Request& request_;
  const Instant began_ = Clock::now();
  const Tool* tool_ = nullptr;
  std::optional<Assessment> assessment_;
  /// The tool's, as assessed.
  ToolInfo info_{};
  std::unique_ptr<Invocation> invocation_;
  Clearance clearance_;
  storage::AuditEntry entry_;
  std::string started_key_;
  std::string replay_key_;
  Turns::Turn replay_turn_;
  storage::ReplayRecord replay_;
};

}  // namespace

Task<mcp::ToolResult> travel(std::unique_ptr<Call> call) {
  Journey journey(*call);
  co_return co_await journey.travel();
}

}  // namespace deskhand
