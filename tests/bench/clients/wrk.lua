-- Sends one request under ever new ids and checks each reply. wrk.ts passes the arguments.

local members, expected, id, remaining
local awaited = {}
-- Global, so that done() can read it from the thread.
wrong = 0

function init(args)
  members, expected = args[1]:sub(2), args[2]
  id, remaining = tonumber(args[3]), tonumber(args[4])
end

function request()
  id = id + 1
  awaited[id] = true
  return wrk.format("POST", nil, nil, '{"jsonrpc":"2.0","id":' .. id .. "," .. members)
end

function response(status, _, body)
  local _, key_end = body:find('"id":', 1, true)
  local answered = key_end and tonumber(body:match("^%s*(%d+)", key_end + 1))
  if status == 200 and awaited[answered] and body:find(expected, 1, true) then
    awaited[answered] = nil
  else
    wrong = wrong + 1
  end
  remaining = remaining - 1
  if remaining == 0 then wrk.thread:stop() end
end

local only_thread

function setup(thread)
  only_thread = thread
end

function done(summary, latency)
  local errors = summary.errors
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  print(string.format(
    '{"calls":%d,"wrong":%d,"seconds":%f,"p50Ms":%f,"p99Ms":%f,"cpuSeconds":%f}',
    summary.requests, only_thread:get("wrong") + lost, summary.duration / 1e6,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, os.clock()))
end
