-- A dashboard with sample figures, made of the kit that ui_install installs.
local kit = require("kit")
Dashboard = ui.presenter("Dashboard")

ui.view("Dashboard", [[
<main class="page wide">
  <header class="row spread"><h1>Plant shop</h1><span class="badge success">Open</span></header>
  <div class="grid" ui-list="stats"></div>
  <div class="grid" ui-list="charts"></div>
  <div ui-view="stock"></div>
</main>]])

dashboard = Dashboard:new{
  stats = {
    kit.Stat:new{ label = "Orders", value = 128, note = "12 more than last week", tone = "success" },
    kit.Stat:new{ label = "Revenue", value = "€4,310", note = "This week" },
    kit.Stat:new{ label = "Late deliveries", value = 3, note = "Two are over a day late", tone = "warning" },
  },
  charts = {
    kit.LineChart:new{ title = "Visitors", values = { 120, 180, 150, 240, 210, 320, 290, 380 } },
    kit.BarChart:new{
      title = "Best sellers",
      bars = { { label = "Fern", value = 48 }, { label = "Monstera", value = 35 }, { label = "Aloe", value = 21 } },
    },
  },
  stock = kit.DataTable:new{
    title = "Stock",
    columns = { { key = "name", title = "Plant" }, { key = "left", title = "Left" }, { key = "price", title = "Price" } },
    rows = {
      { name = "Fern", left = 14, price = 12.5 },
      { name = "Monstera", left = 3, price = 39.0 },
      { name = "Aloe", left = 27, price = 8.9 },
    },
  },
}
ui.app("/dashboard", dashboard, "Plant shop")
