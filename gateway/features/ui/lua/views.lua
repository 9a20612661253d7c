-- View definitions, whose bindings are Lua, and the scopes in which those run.
local runtime = ...
local string, table = runtime.libraries.string, runtime.libraries.table
local globals = runtime.sandbox.globals

local views = {
  by_name = {},
  -- The presenter types, by name and the other way round.
  types = {},
  type_names = setmetatable({}, { __mode = "k" }),
  -- The lists that have been shown as rows.
  repeated = setmetatable({}, { __mode = "k" }),
}

function views.type_of(presenter)
  if type(presenter) ~= "table" then return nil end
  local name = views.type_names[getmetatable(presenter) or presenter] or presenter.type
  return type(name) == "string" and name or nil
end

-- A scope's own keys are tables, which no name in a binding can clash with.
local PRESENTER, OUTER, NAMES = {}, {}, {}
local SCOPE = {}
-- A field of one of these names that is nil must not turn into Lua's function.
local LIKELY_FIELDS = { error = true, type = true, next = true, select = true, load = true, require = true }

function SCOPE.__index(scope, name)
  local presenter = scope[PRESENTER]
  repeat
    local value = scope[NAMES][name]
    if value ~= nil then return value end
    scope = scope[OUTER]
  until not scope
  local value = presenter[name]
  if type(value) == "function" then
    return function(...) return value(presenter, ...) end
  end
  if value == nil and not LIKELY_FIELDS[name] then return globals[name] end
  return value
end

function SCOPE.__newindex(scope, name, value)
  local inner = scope
  repeat
    if inner[NAMES][name] ~= nil then
      error('"' .. name .. '" cannot be assigned. Bind a field of it, or list[i]', 2)
    end
    inner = inner[OUTER]
  until not inner
  scope[PRESENTER][name] = value
end

function views.scope(presenter, outer_scope)
  local names = { self = presenter }
  if outer_scope and presenter.parent == nil then names.parent = outer_scope[PRESENTER] end
  return setmetatable({ [PRESENTER] = presenter, [OUTER] = false, [NAMES] = names }, SCOPE)
end

function views.inner_scope(scope, names)
  return setmetatable({ [PRESENTER] = scope[PRESENTER], [OUTER] = scope, [NAMES] = names }, SCOPE)
end

-- A binding that names a function calls it: a method on its owner.
local function call(value, ...)
  if type(value) == "function" then return value(...) end
  return value
end

-- An emptied number is nil, which would end its list, and take its own row and those after it off the page.
local function assign(list, key, value)
  if value == nil and views.repeated[list] and list[key] ~= nil then value = runtime.json.null end
  list[key] = value
end

local function compile(binding, source)
  local code = binding.code
  local start = "local _ENV, __call, __value = ...; " .. string.rep("\n", binding.line - 1)
  local function try(body) return load(start .. body, "=" .. source, "t", globals) end
  local owner, field = string.match(code, "^([%a_][%w_.]*)[.:]([%a_][%w_]*)$")
  local failure
  if owner and not string.find(code, "..", 1, true) then
    binding.get, failure = try("return __call(" .. owner .. "." .. field .. ", " .. owner .. ")")
  elseif string.find(code, "^[%a_][%w_]*$") then
    binding.get, failure = try("return __call(" .. code .. ")")
  else
    binding.get, failure = try("return (" .. code .. "\n)")
  end
  if not binding.get and binding.kind == "action" then binding.get, failure = try(code) end
  if not binding.get then
    local hint = string.find(code, "[!&|?]") and " (this is Lua: use ~=, not, and, or)" or ""
    local cause = string.match(failure, "^[^\n]-:%d+: (.*)") or failure
    error(source .. ":" .. binding.line .. ': "' .. code .. '" is not valid: ' .. cause .. hint, 0)
  end
  if binding.kind == "action" and string.find(code, "^[%a_][%w_.:]*$") then
    local target = string.gsub(code, ":", ".")
    binding.target = try("return " .. target)
  end
  if binding.kind ~= "value" then return end
  binding.set = try(code .. " = __value")
  if not binding.set then
    error(source .. ":" .. binding.line .. ': ui-value must name a field, which "' .. code .. '" does not', 0)
  end
  local list, key = string.match(code, "^(.+)(%b[])$")
  binding.set = list and try("__call(" .. list .. ", " .. string.sub(key, 2, -2) .. ", __value)") or binding.set
end

function views.evaluate(binding, scope)
  return binding.get(scope, call)
end

function views.set(binding, scope, value)
  binding.set(scope, assign, value)
end

function views.define(name, html, source)
  local known = views.by_name[name]
  if known and known.html == html and known.source == source then return end
  local compiled = runtime.ask("proposeView", name, source, html)
  if compiled.fault then error(source .. ":" .. compiled.line .. ": " .. compiled.fault, 0) end
  local definition = { name = name, source = source, html = html, parts = {} }
  for index, bindings in ipairs(compiled.parts) do
    for _, binding in ipairs(bindings) do compile(binding, source) end
    table.insert(definition.parts, { id = compiled.firstId + index - 1, bindings = bindings, definition = definition })
  end
  runtime.ask("acceptView", name)
  views.by_name[name] = definition
end

function views.remove(name)
  runtime.ask("removeView", name)
  views.by_name[name] = nil
end

return views
