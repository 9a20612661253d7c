-- The globals of a session's code. They are listed one by one: what is not here cannot be reached.
local runtime = ...
local libraries, json, host = runtime.libraries, runtime.json, runtime.host
local getinfo = libraries.debug.getinfo

function runtime.ask(...)
  return json.decode(host(json.encode({ ... })))
end
runtime.limits = runtime.ask("limits")

local globals = { _VERSION = _VERSION }
globals._G = globals
for name in libraries.string.gmatch(
  "assert error getmetatable ipairs next pairs pcall rawequal rawget rawlen rawset select setmetatable tonumber "
    .. "tostring type xpcall collectgarbage",
  "%S+"
) do
  globals[name] = libraries.base[name]
end

libraries.string.dump = nil
-- Copies, so that code which changes a library does not break the runtime.
for _, name in ipairs({ "coroutine", "table", "string", "utf8", "math" }) do
  globals[name] = {}
  for key, member in pairs(libraries[name]) do globals[name][key] = member end
end
getmetatable("").__index = globals.string

local os = libraries.os
globals.os = { time = os.time, date = os.date, difftime = os.difftime, clock = os.clock }
globals.json = {
  encode = function(value) return json.encode(value) end,
  decode = function(text) return json.decode(text, true) end,
  null = json.null,
}

-- Text only: Lua does not verify a binary chunk, which could therefore reach all of its memory.
function globals.load(chunk, name, _, environment)
  return load(chunk, name or "=(load)", "t", environment or globals)
end

local sandbox = { globals = globals }

-- The message of a failure, led by the place in the session's code where it happened.
function sandbox.describe(failure, thread)
  local message = type(failure) == "string" and failure or nil
  if not message then
    local is_done, text = pcall(json.encode, failure, 1000)
    message = is_done and text or type(failure)
  end
  message = libraries.string.gsub(libraries.string.sub(message, 1, 2000), "^%[runtime%]:%d+: ", "")
  if libraries.string.find(message, "^[^\n:]+:%d+: ") then return message end
  for level = 0, 50 do
    local frame
    if thread then frame = getinfo(thread, level, "Sl") else frame = getinfo(level, "Sl") end
    if not frame then break end
    if frame.currentline > 0 and frame.short_src ~= "[runtime]" then
      return frame.short_src .. ":" .. frame.currentline .. ": " .. message
    end
  end
  return message
end

return sandbox
