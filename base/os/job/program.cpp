#include "base/os/job/program.hpp"

#include "base/packing.hpp"

namespace deskhand::os {

std::string Program::pack() const {
  Packer out;
  out.number(arguments.size());
  for (const auto& argument : arguments) out.bytes(argument);
  out.number(environment.size());
  for (const auto& [name, value] : environment) out.bytes(name).bytes(value);
  out.number(secrets.size());
  for (const auto& secret : secrets) out.bytes(secret.label).bytes(secret.value);
  out.bytes(folder)
      .number(std::to_underlying(input_kind))
      .bytes(input)
      .number(time_limit_ms)
      .number(may_linger ? 1 : 0)
      .number(draws_on_x11 ? 1 : 0);
  return std::move(out.packed);
}

Program Program::unpack(std::string_view bytes) {
  Unpacker in{bytes};
  Program program;
  for (auto left = in.number(); left > 0; --left) program.arguments.emplace_back(in.bytes());
  for (auto left = in.number(); left > 0; --left) {
    const std::string_view name = in.bytes();
    program.environment.emplace(name, in.bytes());
  }
  for (auto left = in.number(); left > 0; --left)
    program.secrets.push_back({std::string(in.bytes()), std::string(in.bytes())});
  program.folder = in.bytes();
  program.input_kind = static_cast<Input>(in.number());
  program.input = in.bytes();
  program.time_limit_ms = static_cast<int64_t>(in.number());
  program.may_linger = in.number() != 0;
  program.draws_on_x11 = in.number() != 0;
  return program;
}

}  // namespace deskhand::os
