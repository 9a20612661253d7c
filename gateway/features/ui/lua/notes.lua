-- What was printed, and what went wrong, since the host last asked.
local sub = (...).libraries.string.sub

local MAX_LINES = 200
local MAX_LINE_BYTES = 4000

local notes = { printed = {}, problems = {} }

function notes.add(kind, text)
  local lines = notes[kind]
  if #lines < MAX_LINES then
    lines[#lines + 1] = #text > MAX_LINE_BYTES and sub(text, 1, MAX_LINE_BYTES) .. "…" or text
  else
    lines[MAX_LINES + 1] = "(and more)"
  end
end

function notes.take(kind)
  local lines = notes[kind]
  notes[kind] = {}
  return lines
end

return notes
