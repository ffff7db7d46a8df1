// The whole "back end" of the example: bookings live in this browser's storage.

const find = (selector) => document.querySelector(selector);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const load = () => JSON.parse(localStorage.getItem("bookings") ?? "[]");
const save = (bookings) => localStorage.setItem("bookings", JSON.stringify(bookings));

function onSubmit(selector, handle) {
  find(selector)?.addEventListener("submit", (event) => {
    event.preventDefault();
    find(".error").textContent = handle(Object.fromEntries(new FormData(event.target))) ?? "";
  });
}

function showBookings() {
  const rows = load().map(({ code, guest, room, nights }) => {
    const cancel = make("button", { textContent: "Cancel" });
    cancel.addEventListener("click", () => {
      if (!confirm(`Cancel ${guest}'s booking?`)) return;
      save(load().filter((booking) => booking.code !== code));
      showBookings();
    });
    const row = make("tr");
    for (const content of [code, guest, room, nights, cancel]) row.appendChild(make("td")).append(content);
    return row;
  });
  find("tbody").replaceChildren(...rows);
}

const banner = find(".cookie-banner");
if (banner) banner.hidden = localStorage.getItem("cookies") === "accepted";
find("#accept")?.addEventListener("click", () => {
  localStorage.setItem("cookies", "accepted");
  banner.hidden = true;
});

const room = new URLSearchParams(location.search).get("room") ?? "Attic";
find("#room")?.append(room);

onSubmit("#booking", ({ guest, nights }) => {
  if (!guest.trim()) return "Tell us who is coming.";
  const code = `HH-${Math.floor(1000 + Math.random() * 9000)}${load().length}`;
  save([...load(), { code, guest, room, nights }]);
  find("#booking").hidden = true;
  find("#confirmation").append(
    `Thank you, ${guest}. Your code is `,
    make("strong", { id: "booking-code", textContent: code }),
  );
});

onSubmit("#sign-in", ({ clerk, pin }) => {
  if (clerk !== "mina" || !pin) return "That name and PIN do not match.";
  find("#sign-in").hidden = true;
  find("section").hidden = false;
  showBookings();
});
