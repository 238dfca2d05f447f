#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools::browser {

/// Our script's place in one frame.
struct World {
  std::string session;
  int64_t context = 0;
  /// What the references in it start with.
  std::string prefix;
  /// Where its window starts in the tab's.
  int64_t left = 0;
  int64_t top = 0;
};

/// An element, which its world holds until the next is located.
struct Located {
  World world;
  /// The middle of what is shown of it, in the tab's window.
  int64_t x = 0;
  int64_t y = 0;
};

enum class Need : uint8_t { present, visible, usable };
DESKHAND_ENUM_NAMES(Need, "present", "visible", "usable");

/// One call's hold on its conversation's tab. The conversation's other calls wait meanwhile.
class Page {
 public:
  static Task<Page> current(Call& call, int64_t tab = 0);
  /// Makes sure of a tab in a browser of this kind. Without one, the visit keeps the kind that it has.
  static Task<Page> open(Call& call, std::optional<bool> is_lasting, std::string url, bool in_new_tab);

  Call& call() const { return call_; }
  const Visit& visit() const { return visit_; }
  const BrowserTab& tab() const { return visit_.tabs.back(); }

  /// To the tab, unless another session is given; the empty one is the browser's.
  Task<json::Document> send(std::string method, std::string params = "{}",
                            std::optional<std::string> session = {}) const;
  /// Does not wait for the answer.
  void post(std::string method, std::string params) const;

  Task<World> top_world() const;
  /// Of the frame element that `outer` holds.
  Task<World> world_inside(World outer, std::string reference) const;
  /// An operation of in-page/main.ts.
  Task<json::Document> run(const World& world, std::string operation, std::string input = "{}") const;
  Task<std::string> held_object(const World& world) const;

  /// `target` is a reference or a CSS selector, after the references of the frames that it is in.
  Task<Located> locate(std::string target, Need need, Instant until);

  /// Waits for what an action or a navigation has set off.
  Task<> settle(Millis most);
  Task<> await_downloads();

 private:
  Page(Call& call, Turns::Turn turn) : call_(call), turn_(std::move(turn)) {}
  Task<> look(AwaitVisit wish);
  Task<World> world_of(std::string frame, World world) const;
  Task<Located> locate_once(std::string target, Need need, Instant until) const;
  /// Whether to try again, after a page has replaced the one that was asked.
  Task<bool> is_worth_repeating(Error error, Instant until);

  Call& call_;
  Turns::Turn turn_;
  Visit visit_;
};

/// What `send` and `run` give lies at these.
inline json::View result_of(const json::Document& response) {
  return response.root()["result"];
}
inline json::View value_of(const json::Document& response) {
  return result_of(response)["result"]["value"]["value"];
}

}  // namespace deskhand::tools::browser
