local runtime = ...
local math, table = runtime.libraries.math, runtime.libraries.table

local SHORTEST_MS = 100
local LONGEST_SECONDS = 1e9

local timers = {}
local pending = {}

local function remove(timer)
  for index, other in ipairs(pending) do
    if other == timer then table.remove(pending, index) end
  end
end

-- Returns what cancels it.
function timers.start(seconds, work, repeats)
  if #pending >= runtime.limits.timers then error("a session may have " .. runtime.limits.timers .. " timers", 0) end
  local ms = math.max(SHORTEST_MS, math.min(seconds, LONGEST_SECONDS) * 1000)
  local timer = { due = runtime.ask("now") + ms, ms = repeats and ms, work = work, file = timers.file }
  pending[#pending + 1] = timer
  return function()
    timer.is_cancelled = true
    remove(timer)
  end
end

-- A file that is run again starts its timers again.
function timers.cancel_file(path)
  for index = #pending, 1, -1 do
    if pending[index].file == path then table.remove(pending, index) end
  end
end

function timers.run_due()
  local now = runtime.ask("now")
  for _, timer in ipairs(table.move(pending, 1, #pending, 1, {})) do
    if timer.due <= now and not timer.is_cancelled then
      -- Taken out first, so that one that fails or is stopped does not come back.
      remove(timer)
      -- One that it starts belongs to the same file.
      timers.file = timer.file
      local is_done, failure = xpcall(timer.work, runtime.sandbox.describe)
      -- The host knows the limit, and puts this one into words.
      if failure == "not enough memory" and not is_done then error(failure, 0) end
      if not is_done then
        runtime.notes.add("problems", failure .. (timer.ms and " (its timer is cancelled)" or ""))
      elseif timer.ms and not timer.is_cancelled then
        timer.due = math.max(timer.due + timer.ms, now + SHORTEST_MS)
        pending[#pending + 1] = timer
      end
    end
  end
end

function timers.next_ms()
  if #pending == 0 then return nil end
  local due = math.huge
  for _, timer in ipairs(pending) do due = math.min(due, timer.due) end
  return math.max(0, due - runtime.ask("now"))
end

return timers
