-- JSON, for the host and for the session's own code.
local libraries = (...).libraries
local string, table, math, utf8 = libraries.string, libraries.table, libraries.math, libraries.utf8
local byte, char, find, format, gsub, match, sub =
  string.byte, string.char, string.find, string.format, string.gsub, string.match, string.sub
local concat, sort, huge, number_type = table.concat, table.sort, math.huge, math.type

local MAX_DEPTH = 100
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }
local UNESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }
for code = 0, 31 do
  ESCAPES[char(code)] = ESCAPES[char(code)] or format("\\u%04x", code)
end

local json = {
  -- Stands for null where nil would leave a hole.
  null = setmetatable({}, { __name = "null" }),
}

local function valid_utf8(text)
  if utf8.len(text) then return text end
  local pieces, from = {}, 1
  while true do
    local length, bad = utf8.len(text, from)
    pieces[#pieces + 1] = sub(text, from, length and -1 or bad - 1)
    if length then return concat(pieces, "\u{FFFD}") end
    from = bad + 1
  end
end

local function quote(text)
  return '"' .. gsub(valid_utf8(text), '[\0-\31"\\]', ESCAPES) .. '"'
end

local function number_text(number)
  if number_type(number) == "integer" then return format("%d", number) end
  if number ~= number or number == huge or number == -huge then return "null" end
  for digits = 15, 17 do
    local text = format("%." .. digits .. "g", number)
    if digits == 17 or tonumber(text) == number then return text end
  end
end

local function is_list(value)
  local count = 0
  for _ in next, value do count = count + 1 end
  for index = 1, count do
    if rawget(value, index) == nil then return false end
  end
  return true, count
end

function json.encode(root, most_bytes)
  local pieces, count, bytes, open = {}, 0, 0, {}
  local function reserve(length)
    if most_bytes and bytes + length > most_bytes then
      error("the value is larger than " .. most_bytes .. " bytes as JSON", 0)
    end
  end
  local function put(text)
    reserve(#text)
    count, bytes = count + 1, bytes + #text
    pieces[count] = text
  end
  local function write(value, depth)
    local kind = type(value)
    if kind == "string" then
      reserve(#value)
      return put(quote(value))
    end
    if kind == "number" then return put(number_text(value)) end
    if kind == "boolean" then return put(value and "true" or "false") end
    if value == nil or rawequal(value, json.null) then return put("null") end
    if kind ~= "table" then return put('"[' .. kind .. ']"') end
    if open[value] then return put('"[circular]"') end
    if depth > MAX_DEPTH then error("the value is nested more than " .. MAX_DEPTH .. " deep", 0) end
    open[value] = true
    local list, length = is_list(value)
    put(list and "[" or "{")
    if list then
      for index = 1, length do
        if index > 1 then put(",") end
        write(rawget(value, index), depth + 1)
      end
    else
      local names, members = {}, {}
      for key, member in next, value do
        local name = tostring(key)
        if members[name] == nil then names[#names + 1] = name end
        members[name] = member
      end
      sort(names)
      for index, name in ipairs(names) do
        put((index > 1 and "," or "") .. quote(name) .. ":")
        write(members[name], depth + 1)
      end
    end
    put(list and "]" or "}")
    open[value] = nil
  end
  write(root, 1)
  return concat(pieces)
end

-- With `keeps_places`, a null in a list is json.null, so that the list does not end there.
function json.decode(text, keeps_places)
  local at = 1
  local function fail() error("the JSON is not valid at byte " .. at, 0) end
  local function peek()
    at = find(text, "[^ \t\r\n]", at) or #text + 1
    return sub(text, at, at)
  end
  local function take(expected)
    if peek() ~= expected then return false end
    at = at + 1
    return true
  end
  local function read_code_point()
    local code = tonumber(match(text, "^%x%x%x%x", at) or fail(), 16)
    at = at + 4
    local low = code >> 10 == 0x36 and match(text, "^\\u([dD][c-fC-F]%x%x)", at)
    if not low then return code >> 11 == 0x1B and 0xFFFD or code end
    at = at + 6
    return 0x10000 + ((code & 0x3FF) << 10) + (tonumber(low, 16) & 0x3FF)
  end
  local function read_string()
    if not take('"') then fail() end
    local pieces = {}
    while true do
      local stop = find(text, '["\\]', at) or fail()
      pieces[#pieces + 1] = sub(text, at, stop - 1)
      at = stop + 1
      if byte(text, stop) == 34 then return concat(pieces) end
      local escape = sub(text, at, at)
      at = at + 1
      pieces[#pieces + 1] = escape == "u" and utf8.char(read_code_point()) or UNESCAPES[escape] or fail()
    end
  end
  local function read(depth)
    if depth > MAX_DEPTH then error("the JSON is nested more than " .. MAX_DEPTH .. " deep", 0) end
    local first = peek()
    if first == '"' then return read_string() end
    if first == "[" or first == "{" then
      local value, close, count = {}, first == "[" and "]" or "}", 0
      at = at + 1
      if take(close) then return value end
      repeat
        count = count + 1
        local key = first == "[" and count or read_string()
        if first == "{" and not take(":") then fail() end
        value[key] = read(depth + 1)
        if keeps_places and first == "[" and value[key] == nil then value[key] = json.null end
      until not take(",")
      return take(close) and value or fail()
    end
    local word = match(text, "^[%w.+-]+", at) or fail()
    local number = find(word, "^%-?%d[%d.eE+-]*$") and tonumber(word)
    if not number and word ~= "true" and word ~= "false" and word ~= "null" then fail() end
    at = at + #word
    if word ~= "null" then return number or word == "true" end
  end
  local value = read(1)
  if peek() ~= "" then fail() end
  return value
end

return json
