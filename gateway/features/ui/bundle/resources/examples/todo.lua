-- A to-do list. Pass it to ui_run, or copy it to apps/todo/app.lua.
Task = ui.presenter("Task", { title = "", done = false })
Todo = ui.presenter("Todo", { draft = "", show = "All", tasks = {} })

function Todo:add()
  table.insert(self.tasks, Task:new{ title = self.draft })
  self.draft = ""
end

function Todo:left()
  local count = 0
  for _, task in ipairs(self.tasks) do
    if not task.done then count = count + 1 end
  end
  return count
end

function Todo:visible()
  local tasks = {}
  for _, task in ipairs(self.tasks) do
    if self.show == "All" or task.done == (self.show == "Done") then table.insert(tasks, task) end
  end
  return tasks
end

ui.view("Task", [[
<li>
  <label class="grow"><input type="checkbox" ui-value="done"> <span ui-class-done="done">{{title}}</span></label>
  <button class="quiet small" aria-label="Remove {{title}}" ui-action="ui.remove(parent.tasks, self)">Remove</button>
</li>]])

ui.view("Todo", [[
<main class="page">
  <header>
    <h1>To do</h1>
    <p class="muted">{{left}} of {{#tasks}} left</p>
  </header>
  <form class="row" ui-action="add">
    <input class="grow" ui-value="draft" aria-label="New task" placeholder="What needs doing?" required autofocus>
    <button class="primary">Add</button>
  </form>
  <ul class="list" ui-list="visible"></ul>
  <p class="empty" ui-if="#visible() == 0">Nothing here.</p>
  <div class="row spread">
    <div class="tabs">
      <button ui-each="name in {'All', 'Open', 'Done'}" ui-class-active="show == name" ui-action="show = name">{{name}}</button>
    </div>
    <button ui-action="ui.emit('finished', tasks)">Send to assistant</button>
  </div>
</main>]])

todo = todo or Todo:new()
ui.app("/todo", todo, "To do")
