#include "actors/actor.hpp"
#include "actors/browser/process.hpp"
#include "base/crypto.hpp"

namespace deskhand {
namespace {

using browser::Process;
using browser::Tracker;

constexpr size_t max_visits = 16;
constexpr Millis idle_limit{1'800'000};
/// So that closing a page and opening the next does not start Chromium again.
constexpr Millis empty_limit{60'000};

/// Runs Chromium while conversations use it. One that dies takes its visits along, and the next starts
/// another.
class Browser {
 public:
  Browser(Self<BrowserActor>& self, Context& context) : self_(self), context_(context) {}

  void on(BeginVisit& wish) {
    const Place* place = place_of(wish.conversation);
    if (place != nullptr && processes_.at(place->process)->kind == wish.kind) return wish.reply({});
    end(wish.conversation, {});
    if (places_.size() >= max_visits) {
      const auto idlest =
          std::ranges::min_element(places_, {}, [](const auto& entry) { return entry.second.used; });
      end(std::string(idlest->first), "Its tabs were closed to make room for another conversation's.");
    }
    const auto number = process_for(wish.kind);
    if (!number) return wish.reply(std::unexpected(number.error()));
    Process& process = *processes_.at(*number);
    if (wish.kind.is_lasting && !process.visits.empty()) {
      // There is one lasting profile, so its tabs go to whoever asked last.
      auto visit = process.visits.extract(process.visits.begin());
      forget(std::exchange(visit.key(), wish.conversation),
             "Another conversation has taken over the lasting profile.");
      process.visits.insert(std::move(visit));
      wish.reply({});
    } else {
      process.begin(wish.conversation, self_.now(), wish.reply);
    }
    places_[wish.conversation] = {*number, self_.now()};
    wake();
  }

  void on(DevToolsCommand& command) {
    const Place* place = place_of(command.conversation);
    if (place == nullptr) return command.reply(no_visit(command.conversation));
    self_.wake_at(command.until);
    processes_.at(place->process)->send(std::move(command));
  }

  void on(AwaitVisit& waiter) {
    if (const Place* place = place_of(waiter.conversation); place != nullptr && waiter.tab != 0)
      processes_.at(place->process)->visits.at(waiter.conversation).use_tab(waiter.tab);
    waiters_.push_back(std::move(waiter));
    answer_waiters();
  }

  void on(const ReadBrowserLog& query) {
    const Place* place = place_of(query.conversation);
    if (place == nullptr) return query.reply(no_visit(query.conversation));
    const Tracker& tracker = processes_.at(place->process)->visits.at(query.conversation);
    query.reply(query.is_network ? tracker.network_log() : tracker.console_log());
  }

  void on(const EndVisit& wish) {
    end(wish.conversation, {});
    wish.reply({});
    wake();
  }

  void on(const BrowserSpoke& news) {
    const auto process = processes_.find(news.process);
    if (process == processes_.end()) return;
    if (news.message) {
      process->second->hear(*news.message, self_.now());
    } else {
      drop(news.process, news.message.error());
    }
    answer_waiters();
  }

  void wake() {
    const Instant now = self_.now();
    for (const auto& [conversation, place] : std::map(places_)) {
      if (now - place.used >= idle_limit)
        end(conversation, "Its tabs were closed after half an hour unused.");
      if (now - place.used < idle_limit) self_.wake_at(place.used + idle_limit);
    }
    std::erase_if(processes_, [&](const auto& entry) {
      Process& process = *entry.second;
      self_.wake_at(process.expire(now));
      if (!process.visits.empty()) return false;
      if (process.kind.is_lasting || now >= last_end_ + empty_limit) return true;
      self_.wake_at(last_end_ + empty_limit);
      return false;
    });
    answer_waiters();
  }

 private:
  struct Place {
    int64_t process = 0;
    Instant used;
  };

  std::unexpected<Error> no_visit(const std::string& conversation) {
    const std::string* why = endings_.find(conversation);
    return fail(codes::not_ready, "This conversation has no page open. {}",
                why != nullptr && !why->empty() ? *why : "Call browser_open.");
  }

  /// A process under rules that no longer hold is ended first.
  const Place* place_of(const std::string& conversation) {
    const std::string confinement = browser::confinement_of(context_.policy->latest()->settings);
    while (!processes_.empty() && processes_.begin()->second->confinement != confinement)
      drop(processes_.begin()->first,
           fail(codes::browser, "The owner changed the rules, which closed the browser.").error());
    const auto found = places_.find(conversation);
    if (found == places_.end()) return nullptr;
    found->second.used = self_.now();
    return &found->second;
  }

  Result<int64_t> process_for(const BrowserKind& kind) {
    for (const auto& [number, process] : processes_) {
      if (process->kind == kind && !process->is_outdated) return number;
      if (!kind.is_lasting || !process->kind.is_lasting) continue;
      drop(int64_t{number},
           fail(codes::browser, "The lasting profile was opened for another project.").error());
      return process_for(kind);
    }
    std::error_code ignored;
    if (last_process_ == 0)
      std::filesystem::remove_all(context_.home.browsers(), ignored);  // what a crash has left
    const int64_t number = ++last_process_;
    const std::string folder = os::join(context_.home.browsers(), crypto::random_hex(4));
    auto program = TRY(browser::launch(context_, kind, folder,
                                       [post = self_.mailbox(), number](Result<json::Document> message) {
                                         post(BrowserSpoke{number, std::move(message)});
                                       }));
    processes_.emplace(number, std::make_unique<Process>(context_, kind, folder, std::move(program)));
    return number;
  }

  void forget(const std::string& conversation, std::string why) {
    places_.erase(conversation);
    endings_.put(conversation, std::move(why));
    last_end_ = self_.now();
  }

  void end(const std::string& conversation, std::string why) {
    if (const auto place = places_.find(conversation); place != places_.end())
      processes_.at(place->second.process)->end(conversation);
    forget(conversation, std::move(why));
  }

  void drop(int64_t number, const Error& why) {
    const auto process = std::move(processes_.extract(number).mapped());
    process->fail_all(why);
    for (const auto& [conversation, tracker] : process->visits) forget(conversation, why.message);
  }

  void answer_waiters() {
    std::erase_if(waiters_, [&](const AwaitVisit& waiter) {
      const auto place = places_.find(waiter.conversation);
      if (place == places_.end()) {
        waiter.reply(no_visit(waiter.conversation));
        return true;
      }
      const Tracker& tracker = processes_.at(place->second.process)->visits.at(waiter.conversation);
      const Instant busy_until =
          waiter.awaits_downloads && tracker.is_downloading() ? Instant::max() : tracker.busy_until();
      if (const Instant until = std::min(waiter.until, busy_until); until > self_.now()) {
        self_.wake_at(until);
        return false;
      }
      Visit visit = tracker.visit;
      visit.is_busy = busy_until > self_.now();
      waiter.reply(std::move(visit));
      return true;
    });
  }

  Self<BrowserActor>& self_;
  Context& context_;
  int64_t last_process_ = 0;
  /// Oldest first.
  std::map<int64_t, std::unique_ptr<Process>> processes_;
  std::map<std::string, Place> places_;
  /// Why each conversation's last visit ended.
  LruMap<std::string> endings_{256};
  Instant last_end_;
  std::vector<AwaitVisit> waiters_;
};

}  // namespace

BrowserActor spawn_browser(caf::actor_system& system, Context& context) {
  return system.spawn<Actor<Browser, BrowserActor>>(context);
}

}  // namespace deskhand
