-- What the user did, and the calls that wait to hear of it.
local runtime = ...
local json, limits = runtime.json, runtime.limits
local table, coroutine = runtime.libraries.table, runtime.libraries.coroutine

local events = {}
local queue, waiting = {}, {}
-- The call whose code is running. Only that may wait.
local current

local function add(event)
  -- Of actions that emitted nothing, only the latest is kept, and only until something is emitted.
  local last = queue[#queue]
  if last and last.is_implied then queue[#queue] = nil end
  if #queue >= limits.events then table.remove(queue, 1) end
  queue[#queue + 1] = event
  events.count = events.count + 1
end
events.count = 0

-- Its data is copied, so that the agent sees what the user saw then.
function events.emit(name, data)
  add({ name = name, text = json.encode(data, limits.eventBytes) })
end

function events.imply(name, data)
  add({ name = name, text = json.encode(data), is_implied = true })
end

local function find(name, claimed)
  for index, event in ipairs(queue) do
    if (name == nil or event.name == name) and not (claimed and claimed[event]) then return event, index end
  end
end

local function take(name)
  local event, index = find(name)
  if not event then return nil end
  table.remove(queue, index)
  return { name = event.name, data = json.decode(event.text, true) }
end

function events.wait(seconds, name)
  if not current or coroutine.running() ~= current.thread or not coroutine.isyieldable() then
    error("ui.wait works only in the code of ui_run itself, not in an action, a timer, a file or a coroutine", 0)
  end
  if seconds > 0 and not find(name) then
    current.name, current.seconds = name, seconds
    coroutine.yield()
  end
  return take(name)
end

local function resume(call)
  current, call.seconds = call, nil
  local results = table.pack(coroutine.resume(call.thread))
  current = nil
  if not results[1] then error(runtime.sandbox.describe(results[2], call.thread), 0) end
  if coroutine.status(call.thread) == "dead" then
    local value = results[2]
    if results.n > 2 then
      value = {}
      for index = 2, results.n do value[index - 1] = results[index] == nil and json.null or results[index] end
    end
    return { json = json.encode(value, limits.resultBytes) }
  end
  if not call.seconds then error("attempt to yield from outside a coroutine", 0) end
  waiting[#waiting + 1] = call
  return { waitMs = call.seconds * 1000 }
end

-- A call that a limit stopped had no chance to let go of its thread.
function events.release()
  current = nil
end

function events.run(id, chunk)
  return resume({ id = id, thread = coroutine.create(chunk) })
end

function events.drop(id)
  for index, call in ipairs(waiting) do
    if call.id == id then return table.remove(waiting, index) end
  end
end

function events.wake(id)
  return resume(events.drop(id) or error("the call is not waiting", 0))
end

-- The waiting calls for which there is an event, the earliest first.
function events.ready()
  local ids, claimed = {}, {}
  for _, call in ipairs(waiting) do
    local event = find(call.name, claimed)
    if event then ids[#ids + 1], claimed[event] = call.id, true end
  end
  return ids
end

return events
