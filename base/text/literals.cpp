#include "base/text/literals.hpp"

#include <hs/hs.h>

#include <mutex>
#include <numeric>
#include <stdexcept>

namespace deskhand::text {

struct Literals::Engine {
  using Scratch =
      std::unique_ptr<hs_scratch_t, decltype([](hs_scratch_t* scratch) { hs_free_scratch(scratch); })>;

  hs_database_t* database = nullptr;
  std::mutex mutex;
  std::vector<Scratch> spare;

  ~Engine() { hs_free_database(database); }

  Scratch borrow() {
    const std::lock_guard lock(mutex);
    if (spare.empty()) {
      hs_scratch_t* scratch = nullptr;
      if (hs_alloc_scratch(database, &scratch) != HS_SUCCESS) throw std::bad_alloc();
      return Scratch(scratch);
    }
    Scratch scratch = std::move(spare.back());
    spare.pop_back();
    return scratch;
  }

  void give_back(Scratch scratch) {
    const std::lock_guard lock(mutex);
    spare.push_back(std::move(scratch));
  }
};

Literals::Literals(const std::vector<std::string>& literals, Case letter_case) {
  if (literals.empty()) return;
  std::vector<const char*> starts;
  std::vector<size_t> sizes;
  for (const auto& literal : literals) {
    starts.push_back(literal.data());
    sizes.push_back(literal.size());
  }
  const std::vector<unsigned> flags(literals.size(), letter_case == Case::exact ? 0 : HS_FLAG_CASELESS);
  std::vector<unsigned> ids(literals.size());
  std::iota(ids.begin(), ids.end(), 0);
  engine_ = std::make_shared<Engine>();
  hs_compile_error_t* error = nullptr;
  if (hs_compile_lit_multi(starts.data(), flags.data(), ids.data(), sizes.data(),
                           static_cast<unsigned>(ids.size()), HS_MODE_BLOCK, nullptr, &engine_->database,
                           &error) != HS_SUCCESS) {
    const std::string message = error->message;
    hs_free_compile_error(error);
    throw std::runtime_error(message);
  }
}

void Literals::scan(std::string_view text, const Hit& hit) const {
  if (!engine_ || text.empty()) return;
  const auto on_match = [](unsigned id, unsigned long long, unsigned long long end, unsigned, void* context) {
    return (*static_cast<const Hit*>(context))(id, end) ? 0 : 1;
  };
  auto scratch = engine_->borrow();
  const hs_error_t status = hs_scan(engine_->database, text.data(), static_cast<unsigned>(text.size()), 0,
                                    scratch.get(), on_match, const_cast<Hit*>(&hit));
  if (status != HS_SUCCESS && status != HS_SCAN_TERMINATED)
    throw std::runtime_error("the text scanner failed");
  engine_->give_back(std::move(scratch));
}

}  // namespace deskhand::text
