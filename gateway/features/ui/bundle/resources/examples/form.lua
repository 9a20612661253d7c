-- A form. Get its answer with: return ui.wait(50, "booked")
Booking = ui.presenter("Booking", {
  sent = false,
  answer = { name = "", guests = 2, room = "Garden", meal = "Lunch", remind = true, notes = "" },
})

function Booking:send()
  self.problem = self.answer.room == "Loft" and self.answer.guests > 6 and "The Loft seats six." or nil
  if self.problem then return end
  self.sent = true
  ui.emit("booked", self.answer)
end

ui.view("Booking", [[
<main class="page">
  <header><h1>Book a table</h1><p class="muted">Your assistant does the rest.</p></header>
  <p ui-if="sent" class="notice success" role="status">Thank you, {{answer.name}}. You can go back to the chat.</p>
  <form ui-else class="card" ui-action="send">
    <label class="field">Name <input ui-value="answer.name" required></label>
    <div class="grid">
      <label class="field">Guests <input type="number" min="1" max="20" ui-value="answer.guests" required></label>
      <label class="field">Room
        <select ui-value="answer.room"><option ui-each="room in {'Garden', 'Loft'}">{{room}}</option></select>
      </label>
    </div>
    <fieldset class="row">
      <legend>Meal</legend>
      <label ui-each="meal in {'Lunch', 'Dinner'}"><input type="radio" value="{{meal}}" ui-value="answer.meal"> {{meal}}</label>
    </fieldset>
    <label class="field">Notes <textarea ui-value="answer.notes"></textarea></label>
    <label><input type="checkbox" class="switch" ui-value="answer.remind"> Remind me the day before</label>
    <p ui-if="problem" class="notice danger" role="alert">{{problem}}</p>
    <div class="row end"><button class="primary">Book</button></div>
  </form>
</main>]])

booking = booking or Booking:new()
ui.app("/booking", booking, "Book a table")
