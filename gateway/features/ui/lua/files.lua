-- The Lua and the views of the base folder, as the host hands them over.
local runtime = ...
local views, timers, globals = runtime.views, runtime.timers, runtime.sandbox.globals
local string, table = runtime.libraries.string, runtime.libraries.table

local files = {}
local texts, modules = {}, {}
-- For each file that failed, the modules that it asked for: a change to one of those may be its cure.
local failed = {}
local required

local function run(path, ...)
  local chunk, failure = load(texts[path], "=" .. path, "t", globals)
  if not chunk then error(failure, 0) end
  timers.cancel_file(path)
  local outer = timers.file
  timers.file = path
  local value = chunk(...)
  timers.file = outer
  return value
end

function files.require(name)
  local path = "lua/" .. tostring(name) .. ".lua"
  if required then required[path] = true end
  if not texts[path] then
    error("there is no " .. path .. " in the base folder, and a session can load nothing else", 0)
  end
  if modules[path] == nil then modules[path] = run(path, name) or true end
  return modules[path]
end

-- Returns the paths to load: views, then modules that are in use, then apps.
function files.update(changes)
  local due, ranked = {}, {}
  for _, change in ipairs(changes) do
    local path = change[1]
    texts[path], due[path] = change[2], true
    for other, needs in pairs(failed) do due[other] = due[other] or needs[path] end
  end
  for path in pairs(due) do
    local rank = string.find(path, "%.html$") and 1 or string.find(path, "^apps/") and 3 or modules[path] and 2
    if rank then ranked[#ranked + 1] = rank .. (string.find(path, "^viewdefs/") and "a" or "b") .. path end
  end
  table.sort(ranked)
  for index, entry in ipairs(ranked) do ranked[index] = string.sub(entry, 3) end
  return ranked
end

function files.load(path)
  local view = string.match(path, "([^/]+)%.html$")
  if view and texts[path] then
    views.define(view, texts[path], path)
  elseif view then
    if not views.by_name[view] or views.by_name[view].source ~= path then return end
    views.remove(view)
    local shared = "viewdefs/" .. view .. ".html"
    if texts[shared] then views.define(view, texts[shared], shared) end
  elseif not texts[path] then
    modules[path], failed[path] = nil, nil
    timers.cancel_file(path)
  else
    required = {}
    failed[path] = required
    local value, old = run(path), modules[path]
    failed[path] = nil
    -- Those who required a module hold its table, so the new members go into that.
    if type(old) == "table" and type(value) == "table" then
      for key, member in pairs(value) do old[key] = member end
    elseif old then
      modules[path] = value or true
    end
  end
end

-- A file that failed had no chance to.
function files.release()
  required = nil
end

return files
