-- The variable store: what the pages show of each presenter. Drawing works all of it out again and sends what differs.
local runtime = ...
local json, views, notes, limits = runtime.json, runtime.views, runtime.notes, runtime.limits
local describe = runtime.sandbox.describe
local math, table, string = runtime.libraries.math, runtime.libraries.table, runtime.libraries.string

local MAX_DEPTH = 50
local NULL, NONE = json.null, {}

-- `variables` is only ever replaced whole, so a drawing that is stopped half-way leaves it as the pages know it.
local store = { variables = {}, apps = {} }
local next_id, shown_apps, reported = 1, "[]", {}
local drawing

local function complain(message)
  if not reported[message] and not drawing.problems[message] then notes.add("problems", message) end
  drawing.problems[message] = true
end

local function place_of(part, binding)
  return part.definition.source .. ":" .. binding.line .. ": "
end

-- A table travels as text, so that comparing two of them is quick.
local function plain(value, kind)
  local of = type(value)
  if kind == "flag" or kind == "if" then return value and not rawequal(value, NULL) or false end
  if value == nil or value ~= value or rawequal(value, NULL) then return NULL end
  if of == "number" then return math.tointeger(value) or tonumber(string.format("%.14g", value)) or NULL end
  if of == "string" or of == "boolean" then return value end
  local meta = getmetatable(value)
  if of ~= "table" or (type(meta) == "table" and meta.__tostring) then return tostring(value) end
  return json.encode(value, limits.shownBytes)
end

local function items_of(value, binding)
  if not value or rawequal(value, NULL) then return NONE end
  if binding.kind == "view" then return { value } end
  if type(value) ~= "table" then error('"' .. binding.code .. '" is a ' .. type(value) .. ", not a list", 0) end
  return value
end

local function work_out(binding, scope)
  local value, kind = views.evaluate(binding, scope), binding.kind
  if kind == "each" or kind == "list" or kind == "view" then return items_of(value, binding) end
  return plain(value, kind)
end

local function part_for(presenter, variant, place)
  local name = views.type_of(presenter)
  if not name then
    return complain(place .. "a view needs a presenter, made by Type:new(), not this " .. type(presenter))
  end
  local definition = views.by_name[variant and name .. "." .. variant or name] or views.by_name[name]
  if definition then return definition.parts[1] end
  complain(place .. name .. ' has no view. Define it with ui.view("' .. name .. '", html)')
end

local function key_of(item)
  if type(item) ~= "table" then return item == item and item or "" end
  local id = rawget(item, "id")
  return (type(id) == "string" or math.type(id) == "integer") and id or item
end

-- Pairs each item with the variable that showed it, so that its nodes, and the focus in them, stay.
local function match_items(items, old_ids)
  local by_key, matched, taken = {}, {}, {}
  for index = #old_ids, 1, -1 do
    local old, item = store.variables[old_ids[index]], items[index]
    -- A row that has stayed in its place comes first: the user may be editing its id, or a text that another row equals.
    if item ~= nil and (rawequal(old.item, item) or old.key == key_of(item)) then
      matched[index], taken[old] = old, true
    else
      by_key[old.key] = { old, by_key[old.key] }
    end
  end
  for index, item in ipairs(items) do
    local key = key_of(item)
    local first = not matched[index] and by_key[key]
    if first then matched[index], taken[first[1]], by_key[key] = first[1], true, first[2] end
  end
  -- A row that a method builds afresh each time is known by its position.
  for index, item in ipairs(items) do
    local old = not matched[index] and store.variables[old_ids[index]]
    local has_identity = type(item) == "table" and item ~= NULL and (getmetatable(item) or rawget(item, "id") ~= nil)
    if old and not taken[old] and not has_identity then matched[index] = old end
  end
  return matched
end

local function note_splice(id, slot, old, new)
  local first, last_old, last_new = 1, #old, #new
  while first <= last_old and old[first] == new[first] do first = first + 1 end
  while last_old >= first and last_new >= first and old[last_old] == new[last_new] do
    last_old, last_new = last_old - 1, last_new - 1
  end
  if last_old < first and last_new < first then return end
  table.insert(drawing.splices, { id, slot, first - 1, last_old - first + 1, table.move(new, first, last_new, 1, {}) })
end

local draw_variable

local function draw_children(binding, value, variable, old_ids, depth)
  local part, scope, ids = variable.part, variable.scope, {}
  local parts = part.definition.parts
  if binding.kind == "if" then
    local chosen = value == true and binding.part or binding.otherwise
    if chosen then ids[1] = draw_variable(store.variables[old_ids[1]], parts[chosen + 1], scope, true, depth) end
    return ids
  end
  local matched = match_items(value, old_ids)
  views.repeated[value] = true
  for index, item in ipairs(value) do
    local item_part, item_scope
    if binding.kind == "each" then
      local names = { [binding.item] = item }
      if binding.index then names[binding.index] = index end
      item_part, item_scope = parts[binding.part + 1], views.inner_scope(scope, names)
    else
      item_part = part_for(item, binding.variant, place_of(part, binding))
      item_scope = item_part and views.scope(item, scope)
    end
    if item_part then ids[#ids + 1] = draw_variable(matched[index], item_part, item_scope, item, depth) end
  end
  return ids
end

function draw_variable(old, part, scope, item, depth)
  if depth > MAX_DEPTH then
    error(part.definition.source .. " is nested more than " .. MAX_DEPTH .. " deep. Does it show itself?", 0)
  end
  drawing.count = drawing.count + 1
  if drawing.count > limits.variables then
    error("They show more than " .. limits.variables .. " rows and presenters. Show a page at a time.", 0)
  end
  if old and old.part ~= part then old = nil end
  local id, values = old and old.id or next_id, {}
  if not old then next_id = next_id + 1 end
  local variable = { id = id, part = part, scope = scope, item = item, key = key_of(item), values = values }
  drawing.variables[id] = variable
  for slot, binding in ipairs(part.bindings) do
    local kind, is_done, value = binding.kind, true, NULL
    if kind ~= "action" then is_done, value = xpcall(work_out, describe, binding, scope) end
    if not is_done then
      complain(string.find(value, "^[^\n:]+:%d+: ") and value or place_of(part, binding) .. value)
      value = NULL
    end
    if kind == "if" or kind == "each" or kind == "list" or kind == "view" then
      value = draw_children(binding, value, variable, old and old.values[slot] or NONE, depth + 1)
      if old then note_splice(id, slot - 1, old.values[slot], value) end
    else
      drawing.bytes = drawing.bytes + (type(value) == "string" and #value or 8)
      if drawing.bytes > limits.shownBytes then error("They show more than " .. limits.shownBytes .. " bytes.", 0) end
      if old and old.values[slot] ~= value then table.insert(drawing.values, { id, slot - 1, value }) end
    end
    values[slot] = value
  end
  if not old then table.insert(drawing.made, { id, { template = part.id, values = values } }) end
  return id
end

local function unless_empty(list)
  return #list > 0 and list or nil
end

-- Returns the patch, and what makes it the store's state once it is sure to be sent.
function store.draw()
  drawing = { variables = {}, made = {}, values = {}, splices = {}, problems = {}, count = 0, bytes = 0 }
  local apps, roots = {}, {}
  for _, app in ipairs(store.apps) do
    local part = part_for(app.presenter, nil, "The app " .. app.path .. ": ")
    if part then
      roots[app] = draw_variable(store.variables[app.variable], part, views.scope(app.presenter), true, 1)
      apps[#apps + 1] = { path = app.path, title = app.title, variable = roots[app] }
    end
  end
  for id in pairs(store.variables) do
    if not drawing.variables[id] then table.insert(drawing.made, { id, NULL }) end
  end
  local drawn, apps_text = drawing, json.encode(apps)
  drawing = nil
  local patch = {
    variables = unless_empty(drawn.made),
    values = unless_empty(drawn.values),
    splices = unless_empty(drawn.splices),
    apps = apps_text ~= shown_apps and apps or nil,
    go = store.go,
  }
  return patch, function()
    for _, app in ipairs(store.apps) do app.variable = roots[app] end
    store.variables, store.go, shown_apps, reported = drawn.variables, nil, apps_text, drawn.problems
  end
end

function store.release()
  drawing = nil
end

-- Adds the names of the definitions that a variable and all inside it use.
function store.definitions_under(id, found)
  local variable = store.variables[id]
  if not variable then return end
  found[variable.part.definition.name] = true
  for _, value in ipairs(variable.values) do
    for _, child in ipairs(type(value) == "table" and value or NONE) do store.definitions_under(child, found) end
  end
end

return store
