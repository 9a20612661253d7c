-- Ready-made presenters. Their views are in viewdefs/. Use: local kit = require("kit")

local function display(value)
  return math.type(value) == "float" and string.format("%.2f", value) or value
end

-- kit.Stat:new{ label = "Orders", value = 128, note = "+12%", tone = "success" }
local Stat = ui.presenter("Stat", { label = "", value = "" })

-- kit.DataTable:new{ columns = { { key = "name", title = "Name" } }, rows = { { name = "Fern" } } }
local DataTable = ui.presenter("DataTable", { columns = {}, rows = {}, descending = false })

function DataTable:sort(column)
  self.descending = self.sorted_by == column.key and not self.descending
  self.sorted_by = column.key
end

function DataTable:order(column)
  if self.sorted_by == column.key then return self.descending and "descending" or "ascending" end
end

function DataTable:is_numeric(column)
  return type((self.rows[1] or {})[column.key]) == "number"
end

function DataTable:cell(row, column)
  return display(row[column.key])
end

function DataTable:sorted_rows()
  local rows, key = table.move(self.rows, 1, #self.rows, 1, {}), self.sorted_by
  if not key then return rows end
  table.sort(rows, function(first, second)
    local a, b = first[key], second[key]
    if self.descending then a, b = b, a end
    if type(a) ~= type(b) then return type(a) < type(b) end
    if type(a) == "number" then return a < b end
    return tostring(a):lower() < tostring(b):lower()
  end)
  return rows
end

-- kit.BarChart:new{ title = "Sales", bars = { { label = "May", value = 12 } } }
local BarChart = ui.presenter("BarChart", { title = "", bars = {} })

function BarChart:scaled_bars()
  local most, scaled = 0, {}
  for _, bar in ipairs(self.bars) do most = math.max(most, bar.value) end
  for index, bar in ipairs(self.bars) do
    local percent = most > 0 and math.max(0, bar.value) / most * 100 or 0
    scaled[index] = { label = bar.label, value = display(bar.value), percent = percent }
  end
  return scaled
end

-- kit.LineChart:new{ title = "Visitors", values = { 3, 5, 4 } }
local LineChart = ui.presenter("LineChart", { title = "", values = {} })

function LineChart:range()
  local least, most
  for _, value in ipairs(self.values) do
    if value ~= json.null then least, most = math.min(least or value, value), math.max(most or value, value) end
  end
  return least, most
end

function LineChart:summary()
  local least, most = self:range()
  return least and display(least) .. " to " .. display(most) or "No data yet"
end

function LineChart:points()
  local least, most = self:range()
  local points = {}
  for index, value in ipairs(self.values) do
    if value ~= json.null then
      local height = most > least and (value - least) / (most - least) or 0.5
      table.insert(points, string.format("%.1f,%.1f", (index - 1) / math.max(1, #self.values - 1) * 100, 90 - height * 85))
    end
  end
  return table.concat(points, " ")
end

return { Stat = Stat, DataTable = DataTable, BarChart = BarChart, LineChart = LineChart }
