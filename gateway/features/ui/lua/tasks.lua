-- The one function that the host calls. It takes a task as JSON, and gives a value or an error as JSON.
local runtime = ...
local json, views, store, events, notes = runtime.json, runtime.views, runtime.store, runtime.events, runtime.notes
local string, table = runtime.libraries.string, runtime.libraries.table
local globals = runtime.sandbox.globals

local tasks = {}
local commit

-- Rules out a tail call, which would lose the line of an error.
local START = "local _ <close> = nil; "

-- As at a prompt, an expression needs no "return".
function tasks.run(task)
  local code = string.gsub(task.code, "^\u{FEFF}", "")
  local chunk, failure = load(START .. "return " .. code, "=code", "t", globals)
  if not chunk then chunk, failure = load(START .. code, "=code", "t", globals) end
  return events.run(task.call, chunk or error(failure, 0))
end

function tasks.wake(task)
  return events.wake(task.call)
end

function tasks.drop(task)
  events.drop(task.call)
end

local function take_input(input)
  local variable = store.variables[input.variable]
  local binding = variable and variable.part.bindings[input.slot + 1]
  -- What it was meant for has left the page meanwhile.
  if not binding or binding.kind ~= (input.event and "action" or "value") then return end
  local view = variable.part.definition.name
  if not input.event then
    views.set(binding, variable.scope, input.value)
    if input.isChoice then events.imply("change", { view = view, field = binding.code, value = input.value }) end
    return
  end
  if binding.target and type(binding.target(variable.scope)) ~= "function" then
    error(variable.part.definition.source .. ":" .. binding.line .. ': there is no method "' .. binding.code .. '"', 0)
  end
  local emitted = events.count
  views.evaluate(binding, views.inner_scope(variable.scope, { event = { type = input.event, value = input.value } }))
  if events.count == emitted then events.imply("action", { view = view, action = binding.code }) end
end

-- One that fails does not cost the user those that follow.
function tasks.input(task)
  local first_failure
  for _, input in ipairs(task.inputs) do
    local is_done, failure = xpcall(take_input, runtime.sandbox.describe, input)
    if not is_done then first_failure = first_failure or failure end
  end
  if first_failure then error(first_failure, 0) end
end

function tasks.timers()
  runtime.timers.run_due()
end

function tasks.files(task)
  runtime.api.themes = task.themes
  return runtime.files.update(task.files)
end

function tasks.load(task)
  runtime.files.load(task.path)
end

function tasks.draw()
  local patch
  patch, commit = store.draw()
  return next(patch) and patch or nil
end

function tasks.commit()
  commit()
  commit = nil
end

function tasks.report()
  return {
    printed = notes.take("printed"),
    problems = notes.take("problems"),
    ready = events.ready(),
    theme = runtime.api.theme,
    nextTimerMs = runtime.timers.next_ms(),
  }
end

function tasks.collect()
  collectgarbage()
end

-- An app is a folder under apps/, or a path that was registered.
function tasks.audit(task)
  local name = string.match(task.app, "^/?(.*)$")
  local found, names, apps = {}, {}, {}
  for view, definition in pairs(views.by_name) do
    local folder = string.match(definition.source, "^apps/([^/]+)/")
    if folder == name then found[view] = true end
    if folder then apps[folder] = true end
  end
  for _, app in ipairs(store.apps) do
    apps[app.path] = true
    if app.path == "/" .. name then store.definitions_under(app.variable, found) end
  end
  for view in pairs(found) do names[#names + 1] = view end
  local known = {}
  for app in pairs(apps) do known[#known + 1] = app end
  table.sort(names)
  table.sort(known)
  return { views = names, apps = known }
end

local function perform(request)
  local task = json.decode(request)
  return '{"value":' .. json.encode(tasks[task.kind](task) or nil) .. "}"
end

return function(request)
  runtime.timers.file = nil
  runtime.files.release()
  events.release()
  store.release()
  local is_done, answer = xpcall(perform, runtime.sandbox.describe, request)
  return is_done and answer or json.encode({ error = tostring(answer) })
end
