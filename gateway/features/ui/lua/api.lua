-- The `ui` table, `print` and `require`.
local runtime = ...
local views, store, events, timers = runtime.views, runtime.store, runtime.events, runtime.timers
local string, table, math = runtime.libraries.string, runtime.libraries.table, runtime.libraries.math
local globals = runtime.sandbox.globals

local DEFAULT_WAIT_SECONDS = 30
local MAX_APPS = 100

local api = { themes = {} }
local ui = {}

local function expect(holds, usage)
  if not holds then error("call it as " .. usage, 0) end
end

local function check_length(text, longest, what)
  if #text > longest then error(what .. " may have " .. longest .. " bytes", 0) end
end

local function is_time(seconds)
  return type(seconds) == "number" and seconds >= 0 and seconds < math.huge
end

local function copy(value, copies)
  if type(value) ~= "table" or getmetatable(value) then return value end
  if not copies[value] then
    copies[value] = {}
    for key, member in pairs(value) do copies[value][key] = copy(member, copies) end
  end
  return copies[value]
end

local defaults_of, instances_of = {}, {}

local function fill(instance, defaults)
  for key, value in pairs(defaults) do
    if rawget(instance, key) == nil then instance[key] = copy(value, {}) end
  end
end

local function new(class, fields)
  expect(defaults_of[class] and (fields == nil or type(fields) == "table"), "Type:new{ field = value }, with a colon")
  local instance = setmetatable(fields or {}, class)
  fill(instance, defaults_of[class])
  instances_of[class][instance] = true
  if type(class.init) == "function" then class.init(instance) end
  return instance
end

-- The same name gives the same table, so code that is run again changes the methods of the presenters that exist.
function ui.presenter(name, defaults)
  local is_named = type(name) == "string" and string.find(name, "^[%a_][%w_]*$")
  expect(is_named and (defaults == nil or type(defaults) == "table"), 'ui.presenter("Todo", { items = {} })')
  local class = views.types[name]
  if not class then
    class = { new = new }
    class.__index, views.types[name], views.type_names[class] = class, class, name
    instances_of[class] = setmetatable({}, { __mode = "k" })
  end
  defaults_of[class] = defaults or {}
  for instance in pairs(instances_of[class]) do fill(instance, defaults_of[class]) end
  return class
end

function ui.view(name, html)
  name = views.type_names[name or false] or name
  local is_named = type(name) == "string" and string.find(name, "^[%a_][%w_.-]*$")
  expect(is_named and type(html) == "string", 'ui.view("Todo", [[<p>{{title}}</p>]])')
  check_length(name, 100, "a view's name")
  views.define(name, html, "view " .. name)
end

local function check_path(path)
  local is_path = type(path) == "string" and runtime.ask("isAppPath", path)
  local first = is_path and string.match(path, "^/([^/]*)")
  if not is_path or first == "api" or first == "elements" or first == "oauth" then
    error('a path is "/" or like "/todo", of up to 200 letters, digits, "_" and "-", '
      .. "and not under /api, /elements or /oauth", 0)
  end
end

function ui.app(path, presenter, title)
  check_path(path)
  expect(presenter == nil or views.type_of(presenter), 'ui.app("/todo", Todo:new(), "Title")')
  if defaults_of[presenter or false] then error("ui.app needs an instance: pass Type:new(), not the type", 0) end
  local at = #store.apps + 1
  for index, app in ipairs(store.apps) do
    if app.path == path then at = index end
  end
  if not presenter then
    table.remove(store.apps, at)
    return nil
  end
  if at > MAX_APPS then error("a session may have " .. MAX_APPS .. " apps", 0) end
  local app = store.apps[at] or { path = path }
  if app.presenter ~= presenter then app.variable = nil end
  app.presenter, app.title = presenter, string.sub(tostring(title or views.type_of(presenter)), 1, 200)
  store.apps[at] = app
  return presenter
end

function ui.go(path)
  check_path(path)
  store.go = path
end

function ui.theme(name)
  for _, known in ipairs(api.themes) do
    if known == name then
      api.theme = name
      return
    end
  end
  error("the themes are " .. table.concat(api.themes, ", "), 0)
end

function ui.emit(name, data)
  expect(type(name) == "string", 'ui.emit("saved", data)')
  check_length(name, 200, "an event's name")
  events.emit(name, data)
end

function ui.wait(seconds, name)
  if type(seconds) == "string" then seconds, name = name, seconds end
  seconds = seconds or DEFAULT_WAIT_SECONDS
  expect(is_time(seconds) and (name == nil or type(name) == "string"), 'ui.wait(30) or ui.wait(30, "saved")')
  return events.wait(math.min(seconds, runtime.limits.waitMs / 1000), name)
end

function ui.after(seconds, work)
  expect(is_time(seconds) and type(work) == "function", "ui.after(seconds, function() … end)")
  return timers.start(seconds, work, false)
end

function ui.every(seconds, work)
  expect(is_time(seconds) and type(work) == "function", "ui.every(seconds, function() … end)")
  return timers.start(seconds, work, true)
end

function ui.remove(list, item)
  expect(type(list) == "table", "ui.remove(list, item)")
  for index, other in ipairs(list) do
    if other == item then return table.remove(list, index) end
  end
end

function ui.guide()
  return runtime.ask("guide")
end

function globals.print(...)
  local words = table.pack(...)
  for index = 1, words.n do words[index] = string.sub(tostring(words[index]), 1, 4001) end
  runtime.notes.add("printed", table.concat(words, "\t"))
end

globals.ui = ui
globals.require = runtime.files.require

return api
